// Results in words, for a terminal.
#pragma once

#include <string>

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

std::string run_summary(const Scenario& scenario, const Json& results, std::span<const LinkStats> links);
std::string steps_summary(const Scenario& scenario, const Json& results);

/// What went wrong, a line for each thing: a deadlock, a failed check, unmet expectations.
std::string failure_text(const Json& results);

}  // namespace flitwave
