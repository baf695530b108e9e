#include "flitwave/tb/plugin/registry.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace flitwave {
namespace {

/// Whether a name can stand in a dotted key, a list of `--vary` and a spreadsheet's cell as it is.
bool is_plain_word(std::string_view name) {
  const std::string word = canonical_name(name);
  return !word.empty() && word.front() >= 'a' &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

bool has_default_in_range(const PluginKey& key) {
  if (std::holds_alternative<bool>(key.fallback)) return true;
  if (const auto* const word = std::get_if<std::string>(&key.fallback))
    return std::ranges::count(key.choices, *word) > 0;
  if (const auto* const number = std::get_if<double>(&key.fallback); number && !std::isfinite(*number))
    return false;
  return key.least.index() == key.most.index() && key.least <= key.fallback && key.fallback <= key.most;
}

constexpr std::string_view kPlainWordRule = "must be a letter and then letters, digits and underscores";

}  // namespace

template <class Make>
void PluginTable<Make>::add(const std::string& file, std::string_view kind,
                            std::vector<PluginEntry<Make>> entries, const TakenNames& built_in) {
  for (PluginEntry<Make>& entry : entries) {
    const Culprit culprit{fmt::format("{}: {} {}", file, kind, excerpt(entry.name))};
    if (!is_plain_word(entry.name)) culprit.fail(fmt::format("has a name that {}", kPlainWordRule));
    entry.name = canonical_name(entry.name);
    if (std::ranges::count(built_in.names, entry.name) > 0) culprit.fail("has the name of a built-in one");
    if (const auto [earlier, is_new] = file_of_name_.emplace(entry.name, file); !is_new)
      culprit.fail(fmt::format("has the name of one that {} has already added", earlier->second));
    if (!entry.make) culprit.fail("has no factory");
    for (const PluginKey& key : entry.keys) add_key(file, culprit, key, built_in);
    rows_.push_back({std::move(entry), culprit});
  }
}

template <class Make>
void PluginTable<Make>::add_key(const std::string& file, const Culprit& culprit, const PluginKey& key,
                                const TakenNames& built_in) {
  const auto refuse = [&](std::string_view why) {
    culprit.fail(fmt::format("has the key {}, {}", excerpt(key.name), why));
  };
  const std::string name = canonical_name(key.name);
  if (!is_plain_word(name)) refuse(fmt::format("which {}", kPlainWordRule));
  if (std::ranges::count(built_in.keys, name) > 0) refuse("which is built in");
  if (!has_default_in_range(key)) refuse("whose default is not among its values");
  if (std::ranges::count(key.choices, "") > 0) refuse("which has an empty choice");
  const auto& [owner, declared] = keys_.try_emplace(name, file, key).first->second;
  if (owner != file) refuse(fmt::format("which {} has already added", owner));
  if (declared != key) refuse("which is declared twice, in different ways");
}

template <class Make>
const PluginRow<Make>* PluginTable<Make>::find(std::string_view name) const {
  const auto row = std::ranges::find(rows_, name, &PluginRow<Make>::name);
  return row == rows_.end() ? nullptr : &*row;
}

template <class Make>
std::vector<std::string_view> PluginTable<Make>::keys() const {
  std::vector<std::string_view> names;
  names.reserve(keys_.size());
  for (const auto& [name, declared] : keys_) names.emplace_back(name);
  return names;
}

template class PluginTable<MakePluginRouting>;
template class PluginTable<MakePluginAllocator>;
template class PluginTable<MakePluginPattern>;

std::vector<std::string_view> PluginRegistry::keys_of(std::string_view section) const {
  if (section == "routing") return routings.keys();
  if (section == "router") return allocators.keys();
  if (section == "traffic" || section == "traffic.flows.N") return patterns.keys();
  return {};
}

}  // namespace flitwave
