// `flitwave schedule`.
#pragma once

#include "flitwave/tb/cli/exit_code.hpp"
#include "flitwave/tb/cli/scenario_options.hpp"

namespace flitwave {

ExitCode schedule_command(const ScenarioOptions& options);

}  // namespace flitwave
