// `flitwave analyze`.
#pragma once

#include "flitwave/tb/cli/exit_code.hpp"
#include "flitwave/tb/cli/scenario_options.hpp"

namespace flitwave {

struct AnalyzeOptions : ScenarioOptions {
  std::optional<std::string> routes;
};

ExitCode analyze_command(const AnalyzeOptions& options);

}  // namespace flitwave
