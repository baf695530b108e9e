// `flitwave explain`.
#pragma once

#include "flitwave/tb/cli/scenario_options.hpp"
#include "flitwave/tb/io/exit_code.hpp"

namespace flitwave {

struct ExplainOptions : ScenarioOptions {
  std::string packet;
  std::optional<std::string> waves;
};

ExitCode explain_command(const ExplainOptions& options);

}  // namespace flitwave
