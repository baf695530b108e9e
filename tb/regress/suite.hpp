// Finds the scenarios that a regression runs.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace flitwave {

class Suite {
 public:
  /// A file is taken whatever its name; a folder gives the YAML files below it, sorted. A scenario reached
  /// twice counts once. Throws InputError for a path that gives none.
  explicit Suite(std::span<const std::string> paths);

  const std::vector<std::filesystem::path>& files() const { return files_; }

  /// Whether a scenario of the suite extends this file, directly or through others.
  bool extends(const std::filesystem::path& file) const;

  /// Whether this file is one of the scenarios, their bases or their traces.
  bool reads(const std::filesystem::path& file) const;

 private:
  void note_inputs(const std::filesystem::path& file);

  std::vector<std::filesystem::path> files_;
  std::set<std::filesystem::path> bases_;   // real paths
  std::set<std::filesystem::path> traces_;  // real paths
};

}  // namespace flitwave
