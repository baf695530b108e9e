// `flitwave schedule`.
#pragma once

#include "flitwave/tb/cli/scenario_options.hpp"
#include "flitwave/tb/io/exit_code.hpp"

namespace flitwave {

ExitCode schedule_command(const ScenarioOptions& options);

}  // namespace flitwave
