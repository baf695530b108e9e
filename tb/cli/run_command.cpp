#include <fmt/format.h>

#include "flitwave/tb/cli/progress.hpp"
#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/report/report.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/summary.hpp"
#include "flitwave/tb/stats/packet_log.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "flitwave/tb/twin/runner.hpp"
#include "flitwave/tb/waves/replay.hpp"

namespace flitwave {
namespace {

Results simulate(const Scenario& scenario, Simulation& simulation, OutputFile* packets,
                 std::optional<WaveDump>& dump, const Runner& runner) {
  if (dump) {
    WavePlan plan = plan_for_run(scenario, simulation);
    simulation.reset();
    dump->attach(simulation.fabric(), std::move(plan));
  }
  Progress progress;
  std::vector<Watcher*> watchers{&progress};
  std::optional<PacketLog> log;
  if (packets != nullptr) watchers.push_back(&log.emplace(simulation.fabric(), scenario.traffic, *packets));
  if (dump) watchers.push_back(&*dump);
  return runner.run(simulation, watchers);
}

/// Beside the waveform or the results if there are any, else in the current folder.
std::filesystem::path failure_waves_path(const RunOptions& options) {
  namespace fs = std::filesystem;
  if (options.waves && !is_stream(*options.waves))
    return fs::path(*options.waves)
        .replace_extension(fmt::format(".failure{}", fs::path(*options.waves).extension().string()));
  return folder_beside(options.json) / fs::path(options.path).filename().replace_extension(".failure.vcd");
}

}  // namespace

ExitCode run_command(const RunOptions& options) {
  const Scenario scenario = load_with_warnings(options);
  handle_signals();
  Outputs outputs(options, scenario);
  OutputFile* const packets = outputs.open(options.packets);
  std::optional<WaveDump> dump;
  if (options.waves) dump.emplace(*options.waves, outputs.opener(), scenario.scale.clock_picoseconds);
  if (options.report) outputs.claim_report(*options.report);
  const Runner runner(scenario, options.twin);

  Simulation& simulation = Simulation::elaborate(scenario);
  const Results results = simulate(scenario, simulation, packets, dump, runner);
  const Json judged = judged_results(scenario, results);
  std::string text = run_summary(scenario, judged, results.hardware.links);
  if (dump) text.append("\n").append(dump->finish());
  if (results.hardware_failed())
    text.append("\n").append(runner.write_failure_waves(failure_waves_path(options), simulation, results));
  outputs.commit([&](const WriteText& write) { write_results(judged, results, write); }, text);
  if (options.report) outputs.attempt([&] { write_report(*options.report, results_text(judged, results)); });
  outputs.throw_failures();
  return exit_code_of(judged);
}

}  // namespace flitwave
