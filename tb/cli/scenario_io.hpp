// The input and the outputs of a command that takes scenarios.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "flitwave/tb/cli/commands.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

Scenario load_with_warnings(const ScenarioOptions& options, Model model = Model::hardware);

/// The start of a command that gives the same results, as in "flitwave sweep a.yaml --set run.seed=2".
std::string command_for(std::string_view name, const DesignOptions& options);

/// A command's outputs. They are opened before the work, so that a bad path costs no time. One that fails
/// later loses no other: the work goes on, and the failure is thrown once the rest are in place.
class Outputs {
 public:
  Outputs(const CommonOptions& options, std::span<const Scenario> scenarios);
  Outputs(const CommonOptions& options, const Scenario& scenario) : Outputs(options, {&scenario, 1}) {}

  /// Refuses a bad path but leaves no file open, for work that a signal ends without any cleaning up.
  static void check_paths(const ScenarioOptions& options, const Scenario& scenario);

  /// Refuses a path that is one of the scenarios' files or another output.
  std::filesystem::path claim(const std::string& path);

  /// Claims a report's page and its folder of plots, and checks that both can be drawn.
  void claim_report(const std::string& page);

  /// Claims the path and opens it. Null if the option was not given.
  OutputFile* open(const std::optional<std::string>& path);

  /// Gives a function that opens files, which are then put in place together or not at all.
  std::function<OutputFile&(const std::filesystem::path&)> opener();

  /// Calls `write`, and returns whether it worked. A failure is kept for `throw_failures`.
  bool attempt(const std::function<void()>& write);

  /// Writes the JSON, puts the files in place, and prints the text, to standard error if standard output is
  /// taken.
  void commit(const std::function<void(const WriteText&)>& write_json, const std::string& text);
  void commit(const Json& json, const std::string& text) {
    commit([&](const WriteText& write) { write(json_text(json)); }, text);
  }

  /// Throws InputError, naming each output that failed, if any did.
  void throw_failures() const;

  void finish(const Json& json, const std::string& text) {
    commit(json, text);
    throw_failures();
  }

 private:
  std::map<std::filesystem::path, const char*> inputs_;  // what each is, by its real path
  std::vector<std::filesystem::path> paths_;             // of the outputs
  std::deque<std::deque<OutputFile>> groups_;            // each is put in place whole or not at all
  std::vector<std::string> failures_;
  bool committing_ = false;
  bool interrupted_ = false;
  OutputFile* json_ = nullptr;
};

}  // namespace flitwave
