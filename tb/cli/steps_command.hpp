// `flitwave steps`.
#pragma once

#include "flitwave/tb/cli/exit_code.hpp"
#include "flitwave/tb/cli/scenario_options.hpp"

namespace flitwave {

ExitCode steps_command(const ScenarioOptions& options);

}  // namespace flitwave
