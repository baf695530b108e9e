#include "flitwave/tb/cli/run_command.hpp"

#include "flitwave/tb/cli/progress.hpp"
#include "flitwave/tb/cli/summary.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/stats/packet_log.hpp"

namespace flitwave {
namespace {

Results simulate(const Scenario& scenario, Simulation& simulation, OutputFile* packets) {
  Progress progress(scenario);
  std::vector<Watcher*> watchers{&progress};
  std::optional<PacketLog> log;
  if (packets != nullptr) watchers.push_back(&log.emplace(simulation.fabric(), *packets));
  return simulation.run(watchers);
}

}  // namespace

ExitCode run_command(const RunOptions& options) {
  const Scenario scenario = options.load();
  handle_signals();
  Outputs outputs(options, scenario);
  OutputFile* const packets = outputs.open(options.packets);

  Simulation& simulation = Simulation::elaborate(scenario);
  const Json results = judged_results(scenario, simulate(scenario, simulation, packets));
  outputs.finish(results, run_summary(scenario, results));
  return exit_code_of(results);
}

}  // namespace flitwave
