// `flitwave explain`.
#pragma once

#include "flitwave/tb/cli/exit_code.hpp"
#include "flitwave/tb/cli/scenario_options.hpp"

namespace flitwave {

struct ExplainOptions : ScenarioOptions {
  std::string packet;
  std::optional<std::string> waves;
};

ExitCode explain_command(const ExplainOptions& options);

}  // namespace flitwave
