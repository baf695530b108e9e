#include <algorithm>
#include <array>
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
#include "flitwave/tb/sweep/folder.hpp"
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

ExitCode exit_code_of_rows(const Json& rows) {
  const bool failed = std::any_of(rows.begin(), rows.end(), [](const Json& row) {
    return row["status"] == "deadlock" || row["status"] == "check_failed" || row["status"] == "crashed";
  });
  return failed ? kExitHardwareFailed : kExitOk;
}

class Sweep {
 public:
  explicit Sweep(const SweepOptions& options)
      : options_(options),
        folder_(options.out),
        workers_(options.workers && !options.slurm ? *options.workers : usable_cores()),
        checker_(options.path, options.settings, options.steps, folder_),
        plan_(checker_, parse_axes(options.varied), options.saturation, workers_),
        store_(folder_) {
    if (options.out.empty() || options.out.starts_with('-'))
      throw InputError(fmt::format("--out: expected a folder, found {}", excerpt(options.out)));
    if (options.slurm) cluster_.emplace(options.sbatch, options.workers);
  }

  ExitCode run() {
    std::ranges::for_each(plan_.warnings(), warn_user);
    const bool draws = can_draw_report();
    const Descriptor lock = claim_sweep_folder(folder_);
    handle_signals();
    Outputs outputs(options_, plan_.base());
    OutputFile csv(outputs.claim(folder_ / "results.csv"));
    OutputFile json(outputs.claim(folder_ / "sweep.json"));
    outputs.claim(folder_ / "report.html");

    checker_.save();
    store_.refresh();
    perform("Searches", plan_.searches());
    perform("Points", plan_.points(store_));

    const Json sweep = collect();
    std::string text = sweep_summary(sweep);
    const bool has_table = outputs.attempt([&] {
      csv.write(rows_csv(sweep["points"]));
      json.write(json_text(sweep));
      commit_together(std::array{&csv, &json});
      text += fmt::format("\nWrote {} to {}\n", counted(sweep["points"].size(), "point"),
                          (folder_ / "results.csv").string());
    });
    const bool report_is_stale = has_table && !is_report_current(folder_);
    if (report_is_stale) remove_sweep_report(folder_);
    outputs.commit(sweep, text);
    if (report_is_stale && draws && !stop_requested()) outputs.attempt([&] { draw_report(); });
    outputs.throw_failures();
    if (!stop_requested()) require_valid_points(sweep["points"]);
    return exit_code_of_rows(sweep["points"]);
  }

 private:
  void draw_report() const {
    write_sweep_report(folder_);
    stamp_report(folder_);
    tell_user(fmt::format("Drew {}\n", (folder_ / "report.html").string()));
  }

  /// A point that passed its check is read again when it runs, and can be refused then.
  void require_valid_points(const Json& rows) const {
    if (const std::optional<std::string> reason = plan_.late_refusal(store_)) {
      throw InputError(
          fmt::format("a point was refused after it had been checked; if its trace changed meanwhile, run "
                      "the sweep again\n{}",
                      *reason));
    }
    if (std::all_of(rows.begin(), rows.end(), [](const Json& row) { return row["status"] == "invalid"; }))
      throw InputError(fmt::format("no point is valid: {}", rows.front()["reason"].get<std::string>()));
  }

  void perform(std::string_view what, std::vector<Task> tasks) const {
    if (tasks.empty() || stop_requested()) return;
    std::set<std::pair<std::string, std::optional<double>>> seen;
    std::erase_if(tasks, [&](const Task& task) {
      return !seen.emplace(task.point.scenario, task.point.latency_limit).second || task.done(store_);
    });
    tell_user(
        fmt::format("{}: {} to run, {} already done\n", what, tasks.size(), seen.size() - tasks.size()));
    if (tasks.empty()) return;
    StatusLine status;
    const auto progress = [&](std::size_t ended) {
      if (!status.due()) return;
      status.show(fmt::format("{} of {} done{}", ended, tasks.size(),
                              time_left(status.elapsed_seconds(), ended, tasks.size())));
    };
    if (cluster_) {
      perform_on_cluster(tasks, store_, *cluster_, progress);
    } else {
      perform_locally(tasks, store_, workers_, progress);
    }
  }

  Json collect() const {
    const Json missing =
        stop_requested()
            ? failed_row("interrupted", "run the sweep again to finish")
            : failed_row("crashed", cluster_ ? "its job left no result; see the logs under slurm/"
                                             : "its process left no result");
    return {{"format", kSweepFormat},
            {"version", program_version()},
            {"name", std::filesystem::path(options_.path).filename().string()},
            {"command", reproducing_command(options_)},
            {"varied", plan_.varied_keys()},
            {"saturation", options_.saturation},
            {"scenario", plan_.base().resolved},
            {"points", plan_.rows(store_, missing)}};
  }

  const SweepOptions& options_;
  std::filesystem::path folder_;
  unsigned workers_;  // on this machine
  PointChecker checker_;
  SweepPlan plan_;
  PointStore store_;
  std::optional<Cluster> cluster_;
};

}  // namespace

ExitCode sweep_command(const SweepOptions& options) {
  if (options.slurm) ignore_cgroup_memory_limit();
  return Sweep(options).run();
}

ExitCode sweep_task_command(const std::string& file) {
  handle_signals();
  perform_task_file(file);
  return kExitOk;
}

}  // namespace flitwave
