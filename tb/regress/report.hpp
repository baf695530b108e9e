// A regression's results, for a terminal and for CI.
#pragma once

#include <span>

#include "flitwave/tb/regress/job.hpp"

namespace flitwave {

struct Case {
  std::filesystem::path file;
  Verdict verdict;
  double seconds = 0;
};

/// One line; a failure adds its cause and its rerun command.
std::string case_text(const Case& each);

/// Such as "12 passed, 1 failed".
std::string count_text(std::span<const Case> cases);

/// The highest of the cases' codes.
ExitCode exit_code_of(std::span<const Case> cases);

/// Well-formed whatever bytes the names and messages hold.
std::string junit_xml(std::span<const Case> cases);

}  // namespace flitwave
