// The `plugins` key, and the names and keys that plug-ins add to the other sections.
#pragma once

#include "flitwave/tb/plugin/checked.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {

/// Loads the plug-ins, and gives them to `root` and to the scenario. It comes before any section is opened.
void read_plugins(Section& root, Scenario& scenario);

PluginSettings read_plugin_keys(Section& section, std::span<const PluginKey> keys, std::uint64_t seed);

/// Reads the keys of all the rows, chosen or not, so that one scenario can be run under each.
template <class Make>
void read_every_plugin_key(Section& section, const PluginTable<Make>& table) {
  for (const PluginRow<Make>& row : table.rows()) read_plugin_keys(section, row.keys, 0);
}

/// As Section::choice, among built-in rows and plug-ins'. If it is a plug-in's, `chosen` is left as it was.
template <class Table, class T, class Make>
const PluginRow<Make>* choose_with_plugins(Section& section, std::string_view key, const Table& built_in,
                                           T& chosen, const PluginTable<Make>& added) {
  if (const std::optional<Value> value = section.take(key)) {
    std::vector<Named<const PluginRow<Make>*>> all;
    all.reserve(built_in.size() + added.rows().size());
    for (const auto& row : built_in) all.push_back({row.name, nullptr});
    for (const PluginRow<Make>& row : added.rows()) all.push_back({row.name, &row});
    if (const PluginRow<Make>* const row = value->choice(all).value) {
      section.record(key, row->name);
      return row;
    }
  }
  chosen = section.choice(key, built_in, chosen);
  return nullptr;
}

/// Builds the row that `key` chose. A failure is blamed on the key that the plug-in refused, or else on that.
template <class Make, class... Arguments>
auto build_plugin(const Section& section, std::string_view key, const PluginRow<Make>& row,
                  const PluginSettings& settings, Arguments&&... arguments) {
  try {
    return make_checked(row, settings, std::forward<Arguments>(arguments)...);
  } catch (const PluginError& error) {
    const std::string refused = canonical_name(error.key);
    section.fail(section.peek(refused) ? refused : key, error.what());
  }
}

}  // namespace flitwave
