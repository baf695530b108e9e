// `flitwave run`.
#pragma once

#include "flitwave/tb/cli/scenario_options.hpp"
#include "flitwave/tb/io/exit_code.hpp"

namespace flitwave {

struct RunOptions : ScenarioOptions {
  std::optional<std::string> packets;
  std::optional<std::string> waves;
  std::optional<std::string> report;
};

ExitCode run_command(const RunOptions& options);

}  // namespace flitwave
