#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/memory_limit.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/status_line.hpp"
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
  std::string command =
      fmt::format("flitwave sweep {} --out {}", shell_word(options.path), shell_word(options.out));
  for (const std::string& setting : options.settings) command.append(" --set ").append(shell_word(setting));
  for (const std::string& axis : options.varied) command.append(" --vary ").append(shell_word(axis));
  if (options.steps) command += " --steps";
  if (options.cost) command += " --cost";
  if (options.liberty) command.append(" --liberty ").append(shell_word(*options.liberty));
  return options.saturation ? command + " --saturation" : command;
}

std::string time_left(double elapsed_seconds, std::size_t ended, std::size_t count) {
  if (ended == 0) return "";
  const double seconds = elapsed_seconds * static_cast<double>(count - ended) / static_cast<double>(ended);
  return seconds < 100 ? fmt::format(", about {:.0f} s left", seconds)
                       : fmt::format(", about {:.0f} min left", seconds / 60);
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
  const auto progress = [&](std::size_t ended) {
    if (!status.due()) return;
    status.show(fmt::format("{} of {} done{}", ended, tasks.size(),
                            time_left(status.elapsed_seconds(), ended, tasks.size())));
  };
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
  return {{"format", kSweepFormat},
          {"version", program_version()},
          {"name", std::filesystem::path(options.path).filename().string()},
          {"command", reproducing_command(options)},
          {"varied", plan.varied_keys()},
          {"saturation", options.saturation},
          {"units", plan.real_units() ? "real" : "cycles"},
          {"scenario", plan.base().resolved},
          {"points", plan.rows(store, missing, costs)}};
}

/// A point that passed its check is read again when it runs, and can be refused then.
void require_valid_points(const Json& rows, const std::optional<std::string>& late_refusal) {
  if (late_refusal) {
    throw InputError(
        fmt::format("a point was refused after it had been checked; if its trace changed meanwhile, run "
                    "the sweep again\n{}",
                    *late_refusal));
  }
  if (std::ranges::all_of(rows, [](const Json& row) { return row["status"] == "invalid"; }))
    throw InputError(fmt::format("no point is valid: {}", rows.front()["reason"].get<std::string>()));
}

bool has_failed(const Json& row) {
  return row["status"] == "deadlock" || row["status"] == "check_failed" || row["status"] == "crashed";
}

}  // namespace

ExitCode sweep_command(const SweepOptions& options) {
  if (options.slurm) ignore_cgroup_memory_limit();
  const std::filesystem::path folder = options.out;
  const unsigned local_workers = options.workers && !options.slurm ? *options.workers : usable_cores();
  PointChecker checker(options.path, options.settings, options.steps, folder);
  const SweepPlan plan(checker, parse_axes(options.varied), options.saturation, local_workers);
  if (options.out.empty() || options.out.starts_with('-'))
    throw InputError(fmt::format("--out: expected a folder, found {}", excerpt(options.out)));
  std::optional<Cluster> cluster;
  if (options.slurm) cluster.emplace(options.sbatch, options.workers);
  std::ranges::for_each(plan.warnings(), warn_user);
  std::optional<Liberty> liberty;
  if (options.cost) liberty.emplace(options.liberty);
  const bool draws = can_draw_report();

  const Descriptor lock = claim_sweep_folder(folder);
  handle_signals();
  Outputs outputs(options, plan.base());
  std::deque<OutputFile> tables;
  OutputFile& csv = tables.emplace_back(outputs.claim(folder / "results.csv"));
  OutputFile& json = tables.emplace_back(outputs.claim(folder / "sweep.json"));
  outputs.claim(folder / "report.html");

  checker.save();
  const PointStore store(folder);
  store.refresh();
  if (liberty) synthesize_routers(plan.scenarios(), *liberty, local_workers);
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
