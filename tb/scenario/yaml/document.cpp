#include "flitwave/tb/scenario/yaml/document.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <unordered_map>

#include <fmt/format.h>

#include "flitwave/tb/io/byte_reader.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {
namespace {

using SectionAndKey = std::pair<std::string_view, std::string_view>;
constexpr auto kFileKeys = std::to_array<SectionAndKey>(
    {{"traffic", "trace"}, {"traffic", "job"}, {"topology", "file"}, {"routing", "file"}});

namespace fs = std::filesystem;

constexpr int kSettingsLayer = 1;  // the file itself is layer 0, and its bases count down

NodePtr merge(const NodePtr& base, const NodePtr& over) {
  if (base->is_map() && over->kind == Node::Kind::null) return base;
  if (!base->is_map() || !over->is_map()) return over;
  Node merged{.kind = Node::Kind::map, .place = over->place, .entries = base->entries};
  std::unordered_map<std::string_view, std::size_t> position;
  for (const Entry& entry : base->entries) position.emplace(entry.key, position.size());
  for (const Entry& entry : over->entries) {
    if (const auto found = position.find(entry.key); found == position.end()) {
      merged.entries.push_back(entry);
    } else {
      Entry& inherited = merged.entries[found->second];
      inherited = {entry.key, entry.typed_key, merge(inherited.value, entry.value)};
    }
  }
  return std::make_shared<Node>(std::move(merged));
}

NodePtr with_bases(const std::string& text, const fs::path& path, std::vector<fs::path>& chain) {
  const auto source =
      std::make_shared<Source>(Source{path.string(), path.parent_path(), -static_cast<int>(chain.size())});
  chain.push_back(path);
  NodePtr root = parse_yaml(text, source);
  if (!root->is_map() && root->kind != Node::Kind::null) {
    root->place.fail(
        "expected a scenario, which is a map such as 'topology: {kind: hypercube, dimensions: 4}'");
  }
  const Entry* const entry = root->find("extends");
  if (entry == nullptr) return root;

  const Value extends(entry->value, "extends");
  if (extends.node().text.empty()) extends.fail("expected the path of one scenario file");
  const fs::path base = extends.input_path();
  std::error_code missing;
  if (std::ranges::any_of(chain, [&](const fs::path& link) { return fs::equivalent(link, base, missing); }))
    extends.fail(fmt::format("this makes a cycle, as {} is already being read", base.string()));
  if (chain.size() > kMaxNesting)
    extends.fail(fmt::format("more than the limit of {} files in a chain", kMaxNesting));
  const std::string base_text = extends.blaming<InputError>([&] { return read_scenario_text(base); });
  return merge(with_bases(base_text, base, chain), root);
}

NodePtr replace(const NodePtr& node, std::span<const std::string> keys, const NodePtr& value) {
  if (keys.empty()) return value;
  Node changed = node && node->kind != Node::Kind::null
                     ? *node
                     : Node{.kind = Node::Kind::map, .place = (node ? node : value)->place};
  if (changed.kind == Node::Kind::list) {
    const std::int64_t index = parse_integer(keys.front()).value_or(-1);
    if (index < 0 || index >= std::ssize(changed.items)) {
      value->place.fail(fmt::format("expected an index below {} into the list, found {}",
                                    changed.items.size(), excerpt(keys.front())));
    }
    changed.items[index] = replace(changed.items[index], keys.subspan(1), value);
  } else if (changed.is_map()) {
    const std::string key = canonical_name(keys.front());
    auto entry = std::ranges::find(changed.entries, key, &Entry::key);
    if (entry == changed.entries.end()) entry = changed.entries.insert(entry, {key, nullptr, nullptr});
    const Place start{value->place.source};
    entry->typed_key = std::make_shared<Node>(Node{Node::Kind::scalar, start, keys.front()});
    entry->value = replace(entry->value, keys.subspan(1), value);
  } else {
    value->place.fail(
        fmt::format("there is no key {} inside the value {}", excerpt(keys.front()), excerpt(changed.text)));
  }
  return std::make_shared<Node>(std::move(changed));
}

/// A path or a name is taken as typed unless it is quoted, because YAML would cut `run #1.csv` short and make
/// a list of `[old].csv`.
NodePtr setting_value(const std::string& key, const std::string& text,
                      const std::shared_ptr<const Source>& source) {
  const std::string_view typed = trim(text);
  const bool takes_text = key == "name" || std::ranges::count(kFileKeys, key, &SectionAndKey::second) > 0;
  if (!takes_text || typed.empty() || typed.starts_with('"') || typed.starts_with('\''))
    return parse_yaml(text, source);
  const Place start{source};
  return std::make_shared<Node>(Node{Node::Kind::scalar, start, std::string(typed)});
}

NodePtr apply_setting(const NodePtr& root, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  const std::string_view key = trim(std::string_view(setting).substr(0, equals));
  const std::vector<std::string> keys = split(key, '.');
  if (equals == std::string::npos || keys.size() > kMaxNesting ||
      std::ranges::any_of(keys, &std::string::empty)) {
    throw InputError(fmt::format("--set {}: expected KEY=VALUE, such as router.vcs=8", excerpt(setting)));
  }
  const auto source = std::make_shared<Source>(Source{fmt::format("--set {}", key), {}, kSettingsLayer});
  if (canonical_name(keys.front()) == "extends") Place{source}.fail("extends belongs in the file");
  return replace(root, keys, setting_value(canonical_name(keys.back()), setting.substr(equals + 1), source));
}

}  // namespace

std::string read_scenario_text(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65'536> block;
  while (file && text.size() <= kMaxScenarioBytes) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  refuse_packed_file(path.string(), text);
  if (text.size() > kMaxScenarioBytes) {
    throw InputError(
        fmt::format("{}: a scenario's size has a limit of {} MB", path.string(), kMaxScenarioBytes >> 20U));
  }
  if (!file.eof()) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  return text;
}

Document assemble_document(const std::string& text, const fs::path& path,
                           std::span<const std::string> settings) {
  Document document;
  document.root = with_bases(text, path, document.files);
  return with_settings(std::move(document), settings);
}

std::vector<Value> one_or_more(const Value& value) {
  if (value.is_word("none")) return {};
  return value.is_list() ? value.list("a list") : std::vector{value};
}

std::vector<Value> named_files(const Node& root) {
  std::vector<Value> names;
  if (const Entry* const plugins = root.find("plugins")) names = one_or_more({plugins->value, "plugins"});
  std::erase_if(names, [](const Value& name) { return name.node().text.empty(); });
  for (const auto& [section, key] : kFileKeys) {
    const Entry* const parent = root.find(section);
    const Entry* const entry = parent == nullptr ? nullptr : parent->value->find(key);
    if (entry != nullptr && !entry->value->text.empty())
      names.emplace_back(entry->value, fmt::format("{}.{}", section, key));
  }
  return names;
}

Document with_settings(Document document, std::span<const std::string> settings) {
  for (const std::string& setting : settings) document.root = apply_setting(document.root, setting);
  return document;
}

}  // namespace flitwave
