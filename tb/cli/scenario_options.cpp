#include "flitwave/tb/cli/scenario_options.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {

namespace fs = std::filesystem;

Scenario ScenarioOptions::load(Model model) const {
  Scenario scenario = load_scenario(path, settings, model);
  std::ranges::for_each(scenario.warnings, warn_user);
  return scenario;
}

Outputs::Outputs(const ScenarioOptions& options, const Scenario& scenario)
    : inputs_(scenario.files), json_(open(options.json)) {}

void Outputs::try_out(const ScenarioOptions& options, const Scenario& scenario) {
  std::error_code error;
  if (options.json && fs::is_fifo(*options.json, error)) return;  // closing it would send its reader away
  const Outputs trial(options, scenario);
}

fs::path Outputs::claim(const std::string& path) {
  if (path.starts_with("--"))
    throw InputError(fmt::format("expected a file to write, found the option {}", path));
  fs::path target = is_standard_output(path) ? "-" : path;
  const auto refuse = [&](std::string_view what) {
    throw InputError(fmt::format("cannot write {}: it is also {}", path, what));
  };
  if (const auto input = std::ranges::find(inputs_, real_path(target), real_path); input != inputs_.end())
    refuse(input == inputs_.begin() ? "the scenario" : "a file that the scenario extends or replays");
  if (target != "/dev/null" && std::ranges::count(paths_, real_path(target), real_path) > 0)
    refuse("another output");
  paths_.push_back(target);
  return target;
}

OutputFile* Outputs::open(const std::optional<std::string>& path) {
  return path ? files_.emplace_back(std::make_unique<OutputFile>(claim(*path))).get() : nullptr;
}

void Outputs::write_out(const Json& json) {
  if (json_ != nullptr) json_->write(json_text(json));
  for (const auto& file : files_) file->flush();
}

void Outputs::commit(const std::string& text) {
  for (const auto& file : files_) file->commit();
  if (std::ranges::find(paths_, fs::path("-")) == paths_.end()) {
    write_file("-", text);
  } else {
    tell_user(text);
  }
}

}  // namespace flitwave
