#include "flitwave/tb/cli/scenario_io.hpp"

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/report/report.hpp"

namespace flitwave {

namespace fs = std::filesystem;

Scenario load_with_warnings(const ScenarioOptions& options, Model model) {
  Scenario scenario = load_scenario(options.path, options.settings, model);
  std::ranges::for_each(scenario.warnings, warn_user);
  return scenario;
}

std::string command_for(std::string_view name, const DesignOptions& options) {
  std::string command = fmt::format("flitwave {}", name);
  for (const std::string& path : options.paths) command.append(" ").append(shell_word(path));
  for (const std::string& setting : options.settings) command.append(" --set ").append(shell_word(setting));
  return options.steps ? command + " --steps" : command;
}

Outputs::Outputs(const CommonOptions& options, std::span<const Scenario> scenarios) {
  for (const Scenario& scenario : scenarios) {
    for (const fs::path& file : scenario.files)
      inputs_.emplace(real_path(file), "a file that the scenario extends or replays");
    inputs_[real_path(scenario.files.front())] = "the scenario";
  }
  json_ = open(options.json);
}

void Outputs::check_paths(const ScenarioOptions& options, const Scenario& scenario) {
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
  if (const auto input = inputs_.find(real_path(target)); input != inputs_.end()) refuse(input->second);
  if (target != "/dev/null" && std::ranges::count(paths_, real_path(target), real_path) > 0)
    refuse("another output");
  paths_.push_back(target);
  return target;
}

void Outputs::claim_report(const std::string& page) {
  prepare_report(claim(page));
  claim(plots_folder(page).string());
}

OutputFile* Outputs::open(const std::optional<std::string>& path) {
  return path ? &opener()(*path) : nullptr;
}

std::function<OutputFile&(const fs::path&)> Outputs::opener() {
  return [this, &group = groups_.emplace_back()](const fs::path& path) -> OutputFile& {
    OutputFile& file = group.emplace_back(claim(path));
    file.defer_failure([this](const std::string& message, int error) {
      if (committing_) return true;
      if (error == EPIPE && paths_.size() == 1) return false;  // as after `| head`, nobody wants the rest
      warn_user(message + "; going on, for the other outputs");
      return true;
    });
    return file;
  };
}

bool Outputs::attempt(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const InputError& error) {
    failures_.emplace_back(error.what());
    if (dynamic_cast<const Interrupted*>(&error) != nullptr) interrupted_ = true;
    return false;
  }
}

void Outputs::commit(const std::function<void(const WriteText&)>& write_json, const std::string& text) {
  committing_ = true;
  if (json_ != nullptr) write_json([this](std::string_view part) { json_->write(part); });
  for (std::deque<OutputFile>& group : groups_) attempt([&] { commit_together(group); });
  if (std::ranges::find(paths_, fs::path("-")) == paths_.end()) {
    attempt([&] { write_file("-", text); });
  } else {
    tell_user(text);
  }
}

void Outputs::throw_failures() const {
  if (failures_.empty()) return;
  const std::string lines = fmt::format("{}", fmt::join(failures_, "\nflitwave: "));
  if (interrupted_) throw Interrupted(lines);
  throw InputError(lines);
}

}  // namespace flitwave
