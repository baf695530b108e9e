#include "flitwave/tb/scenario/sections/plugin_reader.hpp"

#include <fmt/format.h>

#include "flitwave/models/traffic/patterns.hpp"
#include "flitwave/tb/plugin/library.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"

namespace flitwave {
namespace {

constexpr const char* kPluginHashesKey = "plugins_hash";

void register_plugin(Plugin plugin, const std::string& file, PluginRegistry& registry) {
  registry.routings.add(file, "routing", std::move(plugin.routings), {routing_names(), keys_of("routing")});
  registry.allocators.add(file, "allocator", std::move(plugin.allocators),
                          {row_names(kAllocators), keys_of("router")});
  registry.patterns.add(file, "pattern", std::move(plugin.patterns),
                        {row_names(kPatterns), keys_of("traffic") + keys_of("traffic.flows.N")});
}

/// A hash from a lower layer belongs to the file that this one overrode.
void check_pinned_hash(const Section& root, std::span<const Value> names, std::size_t at,
                       const std::string& hash) {
  const std::optional<Value> pinned = root.peek(kPluginHashesKey);
  if (!pinned || pinned->is_word("none") || pinned->layer() < names[at].layer()) return;
  const std::vector<Value> hashes = one_or_more(*pinned);
  if (hashes.size() != names.size())
    pinned->expected(fmt::format("a hash for each of {}", counted(names.size(), "plug-in")));
  if (!hashes[at].is_word(hash))
    hashes[at].fail(
        fmt::format("{} is not the same plug-in: its hash is {}", names[at].path().string(), hash));
}

PluginValue read_plugin_key(Section& section, const PluginKey& key) {
  const std::string name = canonical_name(key.name);
  if (const auto* const flag = std::get_if<bool>(&key.fallback)) return section.flag(name, *flag);
  if (const auto* const integer = std::get_if<std::int64_t>(&key.fallback))
    return section.integer(name, *integer, std::get<std::int64_t>(key.least),
                           std::get<std::int64_t>(key.most));
  if (const auto* const number = std::get_if<double>(&key.fallback))
    return section.number(name, *number, std::get<double>(key.least), std::get<double>(key.most));
  std::vector<std::string> spellings(key.choices.size());
  std::ranges::transform(key.choices, spellings.begin(), canonical_name);
  std::vector<Named<std::string>> choices(spellings.size());
  for (std::size_t at = 0; at < choices.size(); ++at) choices[at] = {spellings[at], key.choices[at]};
  return section.choice(name, choices, std::get<std::string>(key.fallback));
}

}  // namespace

void read_plugins(Section& root, Scenario& scenario) {
  const std::optional<Value> given = root.peek("plugins");
  const std::vector<Value> names = given ? one_or_more(*given) : std::vector<Value>();
  if (names.empty()) return root.refuse_unread({kPluginHashesKey}, "plugins", "a scenario without plugins");
  const auto registry = std::make_shared<PluginRegistry>();
  Json typed = Json::array();
  Json hashes = Json::array();
  for (const Value& name : names) {
    const std::filesystem::path path =
        add_input_file(name, "the path of a plug-in, such as build/my.so", scenario);
    name.blaming<PluginError>([&] {
      const PluginLibrary library(path);
      check_pinned_hash(root, names, hashes.size(), library.hash());
      register_plugin(library.load(), path.string(), *registry);
      hashes.push_back(library.hash());
    });
    registry->files.push_back(path);
    typed.push_back(name.text());
  }
  root.record("plugins", typed);
  root.record(kPluginHashesKey, hashes);
  scenario.plugins = registry;
  root.use_plugins(registry.get());
}

PluginSettings read_plugin_keys(Section& section, std::span<const PluginKey> keys, std::uint64_t seed) {
  PluginSettings settings{.seed = seed};
  for (const PluginKey& key : keys) settings.values[key.name] = read_plugin_key(section, key);
  return settings;
}

}  // namespace flitwave
