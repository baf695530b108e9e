// Assembles a scenario's tree from its file, the files that it extends, and the command line.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "flitwave/tb/scenario/yaml/parser.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {

/// Throws InputError if the file cannot be read, or is longer than kMaxScenarioBytes.
std::string read_scenario_text(const std::filesystem::path& path);

struct Document {
  NodePtr root;
  std::vector<std::filesystem::path> files;  // the scenario's own, then those that it extends
};

/// `text` stands for the file at `path`. Under `extends`, maps merge key by key and anything else replaces.
/// Each setting is KEY=VALUE, and replaces whatever is at its dotted key.
Document assemble_document(const std::string& text, const std::filesystem::path& path,
                           std::span<const std::string> settings);

/// The document after further settings. The two share every node that the settings leave alone.
Document with_settings(Document document, std::span<const std::string> settings);

/// The items of a list, or else the value itself. There are none if it is `none`.
std::vector<Value> one_or_more(const Value& value);

/// The values that name a file to be read, such as a trace. They are found without reading the scenario.
std::vector<Value> named_files(const Node& root);

}  // namespace flitwave
