#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/cost/cost.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {

ExitCode cost_command(const CostOptions& options) {
  Scenario scenario = load_with_warnings(options);
  if (options.liberty) scenario.files.emplace_back(*options.liberty);  // so that no output replaces it
  const Liberty liberty(options.liberty);
  handle_signals();
  Outputs outputs(options, scenario);

  const Json cost = router_cost(scenario, liberty);
  Json json = result_header(scenario.resolved);
  json.update(cost);
  outputs.finish(json, cost_text(cost));
  return cost["status"] == "ok" ? kExitOk : kExitHardwareFailed;
}

}  // namespace flitwave
