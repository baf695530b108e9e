// `flitwave analyze`.
#pragma once

#include "flitwave/tb/cli/scenario_options.hpp"
#include "flitwave/tb/io/exit_code.hpp"

namespace flitwave {

struct AnalyzeOptions : ScenarioOptions {
  std::optional<std::string> routes;
};

ExitCode analyze_command(const AnalyzeOptions& options);

}  // namespace flitwave
