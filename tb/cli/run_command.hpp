// `flitwave run`.
#pragma once

#include "flitwave/tb/cli/exit_code.hpp"
#include "flitwave/tb/cli/scenario_options.hpp"

namespace flitwave {

struct RunOptions : ScenarioOptions {
  std::optional<std::string> packets;
  std::optional<std::string> waves;
  std::optional<std::string> report;
};

ExitCode run_command(const RunOptions& options);

}  // namespace flitwave
