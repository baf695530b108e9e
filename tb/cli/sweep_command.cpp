#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/cli/progress.hpp"
#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/memory_limit.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/report/report.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "flitwave/tb/sweep/costs.hpp"
#include "flitwave/tb/sweep/plan.hpp"
#include "flitwave/tb/sweep/slurm.hpp"
#include "flitwave/tb/sweep/tables.hpp"

namespace flitwave {
namespace {

std::string reproducing_command(const SweepOptions& options) {
  std::string command = fmt::format("{} --out {}", command_for("sweep", options), shell_word(options.out));
  for (const std::string& axis : options.varied) command.append(" --vary ").append(shell_word(axis));
  if (options.cost) command += " --cost";
  if (options.liberty) command.append(" --liberty ").append(shell_word(*options.liberty));
  return options.saturation ? command + " --saturation" : command;
}

bool can_draw_report() {
  try {
    require_report_tools();
    return true;
  } catch (const InputError& error) {
    warn_user(fmt::format("there will be no report: {}", error.what()));
    return false;
  }
}

/// Performs the tasks that are not yet done, on the cluster if there is one.
void perform(std::string_view what, std::vector<Task> tasks, const PointStore& store,
             const std::optional<Cluster>& cluster, unsigned workers) {
  if (tasks.empty() || stop_requested()) return;
  std::set<std::pair<std::string, std::optional<double>>> seen;
  std::erase_if(tasks, [&](const Task& task) {
    return !seen.emplace(task.point.scenario, task.point.latency_limit).second || task.done(store);
  });
  tell_user(fmt::format("{}: {} to run, {} already done\n", what, tasks.size(), seen.size() - tasks.size()));
  if (tasks.empty()) return;
  StatusLine status;
  const auto progress = [&](std::size_t ended) { show_count(status, ended, tasks.size()); };
  if (cluster) return perform_on_cluster(tasks, store, *cluster, progress);
  perform_locally(tasks, store, workers, progress);
}

/// The contents of sweep.json.
Json sweep_json(const SweepOptions& options, const SweepPlan& plan, const PointStore& store,
                const std::map<std::string, Json>& costs) {
  const char* const lost =
      options.slurm ? "its job left no result; see the logs under slurm/" : "its process left no result";
  const Json missing = stop_requested() ? failed_row("interrupted", "run the sweep again to finish")
                                        : failed_row("crashed", lost);
  const std::vector<std::string> names = design_names(options.paths);
  Json sweep{{"format", kSweepFormat},
             {"version", program_version()},
             {"name", names.size() > 1 ? fmt::format("{}", fmt::join(names, ", "))
                                       : std::filesystem::path(options.paths.front()).filename().string()},
             {"command", reproducing_command(options)},
             {"varied", plan.varied_keys()},
             {"saturation", options.saturation},
             {"units", plan.real_units() ? "real" : "cycles"},
             {"scenario", plan.bases().front().resolved}};
  for (std::size_t at = 0; names.size() > 1 && at < names.size(); ++at)
    sweep["designs"][names[at]] = plan.bases()[at].resolved;
  sweep["points"] = plan.rows(store, missing, costs);
  return sweep;
}

/// A point that passed its check is read again when it runs, and can be refused then.
void require_valid_points(const Json& rows, const std::optional<std::string>& late_refusal) {
  if (late_refusal) {
    throw InputError(
        fmt::format("a point passed its check, but was refused when it ran:\n{}\n"
                    "If a trace, job or plug-in has changed meanwhile, run the sweep again",
                    *late_refusal));
  }
  if (std::ranges::all_of(rows, [](const Json& row) { return row["status"] == "invalid"; }))
    throw InputError(fmt::format("no point is valid: {}", rows.front()["reason"].get<std::string>()));
}

}  // namespace

ExitCode sweep_command(const SweepOptions& options) {
  if (options.slurm) ignore_cgroup_memory_limit();
  const std::filesystem::path folder = options.out;
  const unsigned local_workers = options.workers && !options.slurm ? *options.workers : usable_cores();
  PointChecker checker(folder);
  const std::vector<DesignFile> designs = open_designs(options.paths, options.settings, options.steps);
  const SweepPlan plan(checker, designs, parse_axes(options.varied, designs.size()), options.saturation,
                       local_workers);
  std::optional<Cluster> cluster;
  if (options.slurm) cluster.emplace(options.sbatch, options.workers);
  std::ranges::for_each(plan.warnings(), warn_user);
  std::optional<Liberty> liberty;
  if (options.cost) liberty.emplace(options.liberty);
  const bool draws = can_draw_report();

  const Descriptor lock = claim_sweep_folder(folder);
  handle_signals();
  Outputs outputs(options, plan.bases());
  std::deque<OutputFile> tables;
  OutputFile& csv = tables.emplace_back(outputs.claim(folder / "results.csv"));
  OutputFile& json = tables.emplace_back(outputs.claim(folder / "sweep.json"));
  outputs.claim(folder / "report.html");

  checker.save();
  const PointStore store(folder);
  store.refresh();
  if (liberty) synthesize_routers(plan.scenarios(), store, *liberty, local_workers);
  perform("Searches", plan.searches(), store, cluster, local_workers);
  perform("Points", plan.points(store), store, cluster, local_workers);
  std::map<std::string, Json> costs;
  if (liberty)
    outputs.attempt([&] { costs = point_costs(plan.points(store), store, *liberty, local_workers); });

  const Json sweep = sweep_json(options, plan, store, costs);
  const Json& rows = sweep["points"];
  std::string text = sweep_summary(sweep);
  const bool has_tables = outputs.attempt([&] {
    csv.write(rows_csv(rows));
    json.write(json_text(sweep));
    commit_together(tables);
    text +=
        fmt::format("\nWrote {} to {}\n", counted(rows.size(), "point"), (folder / "results.csv").string());
  });
  const bool report_is_stale = has_tables && !is_report_current(folder);
  if (report_is_stale) remove_sweep_report(folder);
  outputs.commit(sweep, text);
  if (report_is_stale && draws && !stop_requested()) {
    outputs.attempt([&] {
      write_sweep_report(folder);
      stamp_report(folder);
      tell_user(fmt::format("Drew {}\n", (folder / "report.html").string()));
    });
  }
  outputs.throw_failures();
  if (!stop_requested()) require_valid_points(rows, plan.late_refusal(store));
  return std::ranges::any_of(rows, has_failed) ? kExitHardwareFailed : kExitOk;
}

ExitCode sweep_task_command(const std::string& file) {
  handle_signals();
  perform_task_file(file);
  return kExitOk;
}

}  // namespace flitwave
