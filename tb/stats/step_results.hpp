// The step model's results in their stored form.
#pragma once

#include "flitwave/models/steps/steps.hpp"
#include "flitwave/tb/io/json.hpp"

namespace flitwave {

/// The results that only the step model has.
Json step_figures(const StepResults& results, TerminalId terminals);

Json step_results_json(const StepResults& results, TerminalId terminals, const Json& scenario);

}  // namespace flitwave
