// Runs the real program, as a user would, in a folder of its own.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include <nlohmann/json.hpp>

#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/rtl/tools.hpp"

namespace flitwave {

/// A path in the project's tree, such as "scenarios/propagation_delay.yaml".
std::filesystem::path source_path(const std::string& relative);

struct ProgramRun {
  int exit_code = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

/// A temporary folder in which a test writes files and runs commands.
class Folder : public ScratchFolder {
 public:
  /// Makes any missing folders, and returns the file's whole path.
  std::filesystem::path write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;
  Json json(const std::string& name) const { return Json::parse(read(name)); }

  /// The names at its top level, hidden ones too.
  std::set<std::string> names() const;

  /// Runs a bash command here, with the built `flitwave` first on the PATH and no standard input.
  ProgramRun run(const std::string& command) const;
};

}  // namespace flitwave
