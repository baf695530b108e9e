// From a finished run to its stored results and its exit code.
#pragma once

#include "flitwave/tb/io/exit_code.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

/// What `results_json` gives, with the verdict on each expectation.
Json judged_results(const Scenario& scenario, const Results& results);

/// The single figures among the results, by dotted name.
Json scalar_results(Json judged);

ExitCode exit_code_of(const Json& judged);

}  // namespace flitwave
