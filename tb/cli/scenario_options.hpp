// What the commands that take one scenario have in common.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

struct ScenarioOptions {
  std::string path;
  std::vector<std::string> settings;
  std::optional<std::string> json;

  /// Prints its warnings.
  Scenario load(Model model = Model::hardware) const;
};

/// A command's outputs. They are opened before the work, so that a bad path costs no time.
class Outputs {
 public:
  Outputs(const ScenarioOptions& options, const Scenario& scenario);

  /// Finds a bad path and leaves no file open, for work that a signal ends at once.
  static void try_out(const ScenarioOptions& options, const Scenario& scenario);

  /// Refuses a path that is one of the scenario's files or another output.
  std::filesystem::path claim(const std::string& path);

  /// Claims the path and opens it. Null if the option was not given.
  OutputFile* open(const std::optional<std::string>& path);

  /// `open`, for something that has several files.
  auto opener() {
    return [this](const std::filesystem::path& path) -> OutputFile& { return *open(path.string()); };
  }

  /// Writes the JSON and all that the files still hold, so that a full disk is found before any is replaced.
  void write_out(const Json& json);

  /// Puts every file in place, and prints the text unless standard output is taken.
  void commit(const std::string& text);

  void finish(const Json& json, const std::string& text) {
    write_out(json);
    commit(text);
  }

 private:
  std::vector<std::filesystem::path> inputs_;
  std::vector<std::filesystem::path> paths_;
  std::vector<std::unique_ptr<OutputFile>> files_;
  OutputFile* json_;
};

}  // namespace flitwave
