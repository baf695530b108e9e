#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/step_run.hpp"
#include "flitwave/tb/sim/summary.hpp"

namespace flitwave {

ExitCode steps_command(const ScenarioOptions& options) {
  const Scenario scenario = load_with_warnings(options, Model::steps);
  handle_signals();
  Outputs outputs(options, scenario);
  StatusLine progress;
  const Json judged = judged_steps(scenario, &progress);
  outputs.finish(judged, steps_summary(scenario, judged));
  return exit_code_of(judged);
}

}  // namespace flitwave
