// Finds the scenarios that a regression runs.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace flitwave {

struct Suite {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> bases;   // the real paths of those that a scenario extends, even indirectly
  std::set<std::filesystem::path> inputs;  // the real paths of the scenarios, their bases and their traces
};

/// A file is taken whatever its name; a folder gives the YAML files below it, sorted. A scenario reached
/// twice counts once. Throws InputError for a path that gives none.
Suite find_suite(std::span<const std::string> paths);

}  // namespace flitwave
