#include "flitwave/tb/cli/scenario_options.hpp"

#include <algorithm>
#include <iostream>

#include <fmt/core.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {

Scenario ScenarioOptions::load() const {
  Scenario scenario = load_scenario(path, settings);
  for (const std::string& warning : scenario.warnings) std::cerr << "flitwave: warning: " << warning << '\n';
  return scenario;
}

Outputs::Outputs(const ScenarioOptions& options) : paths_{options.path}, json_(open(options.json)) {}

OutputFile* Outputs::open(const std::optional<std::string>& path) {
  if (!path) return nullptr;
  if (path->starts_with("--"))
    throw InputError(fmt::format("expected a file to write, found the option {}", *path));
  std::error_code error;
  const auto resolved = [&](const std::string& each) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(each, error), error);
  };
  const auto same = std::ranges::find(paths_, resolved(*path), resolved);
  if (same != paths_.end() && *path != "/dev/null") {
    throw InputError(fmt::format("cannot write {}: it is also {}", *path,
                                 same == paths_.begin() ? "the scenario" : "another output"));
  }
  paths_.push_back(*path);
  return files_.emplace_back(std::make_unique<OutputFile>(*path)).get();
}

void Outputs::finish(const Json& json, const std::string& text) {
  if (json_ != nullptr) json_->write(json_text(json));
  for (const auto& file : files_) file->commit();
  if (std::ranges::find(paths_, "-") == paths_.end()) {
    write_file("-", text);
  } else {
    std::cerr << text;
  }
}

}  // namespace flitwave
