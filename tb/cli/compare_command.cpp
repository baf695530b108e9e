#include <fmt/format.h>

#include "flitwave/tb/cli/progress.hpp"
#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/compare/comparison.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/report/report.hpp"

namespace flitwave {
namespace {

/// A message about a `--set` names no file, so each is given its design's.
std::vector<Scenario> read_both(std::span<const DesignFile> designs) {
  std::vector<Scenario> scenarios;
  for (const DesignFile& design : designs) {
    try {
      scenarios.push_back(design.read({}));
    } catch (const InputError& error) {
      throw InputError(design.about(error.what()));
    }
    for (const std::string& warning : scenarios.back().warnings) warn_user(design.about(warning));
  }
  if (const std::uint64_t seed = scenarios[0].fabric.seed; scenarios[1].fabric.seed != seed)
    warn_user(designs[1].about(
        fmt::format("its run.seed is not used, as both designs run on the seeds from {} on", seed)));
  return scenarios;
}

}  // namespace

ExitCode compare_command(const CompareOptions& options) {
  if (options.paths.size() != 2) {
    throw InputError(fmt::format("compare takes two scenarios, found {}; 'flitwave sweep' takes any number",
                                 options.paths.size()));
  }
  std::vector<DesignFile> designs = open_designs(options.paths, options.settings, options.steps);
  if (designs[0].name == designs[1].name) {
    designs[0].name += " (A)";
    designs[1].name += " (B)";
  }
  const std::vector<Scenario> scenarios = read_both(designs);
  handle_signals();
  Outputs outputs(options, scenarios);
  if (options.report) outputs.claim_report(*options.report);

  StatusLine status;
  const auto progress = [&](std::size_t ended) { show_count(status, ended, 2 * options.seeds); };
  const compare::Trial trial =
      compare::run_trial(designs, scenarios, options.seeds, options.workers, progress);
  status.clear();
  const Json comparison = compare::comparison_json(
      trial, scenarios, fmt::format("{} --seeds {}", command_for("compare", options), options.seeds));
  outputs.commit(comparison, compare::comparison_text(comparison));
  if (options.report) outputs.attempt([&] { write_report(*options.report, json_text(comparison)); });
  outputs.throw_failures();
  return trial.failed() ? kExitHardwareFailed : kExitOk;
}

}  // namespace flitwave
