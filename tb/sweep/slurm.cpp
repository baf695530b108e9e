#include "flitwave/tb/sweep/slurm.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <set>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/subprocess.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollPause{500};
constexpr std::chrono::seconds kPauseAfterRefusal{2};

// How long the queue may stay too full for even one job while none of the sweep's own is in it.
constexpr std::chrono::seconds kLongestWaitForRoom{30};

// A little more than NFS's default acdirmax, for which a client may remember that a name was missing.
constexpr std::chrono::seconds kLongestWaitForResults{65};

// Paths reach the script as arguments, so that none needs quoting.
constexpr const char* kJobScript = R"(#!/bin/sh
# Usage: job.sh PROGRAM FOLDER FIRST_TASK
exec "$1" sweep-task "$2/$(($3 + SLURM_ARRAY_TASK_ID)).task"
)";

void check_sbatch_option(const std::string& option) {
  if (!option.starts_with('-') || option.find_first_not_of('-') == std::string::npos)
    throw InputError(
        fmt::format("--sbatch {}: expected one option, such as --sbatch=--time=10", excerpt(option)));
  for (const char* ours : {"-a", "--array", "--wrap", "-Q", "--quiet"}) {
    if (option.starts_with(ours))
      throw InputError(fmt::format("--sbatch {}: a sweep cannot pass this option on", excerpt(option)));
  }
}

/// After a request to stop, a command still gets a few seconds, so that a submitted array can be cancelled.
void await_answer(
    Subprocess& command, const std::function<bool()>& has_answered = [] { return false; }) {
  constexpr std::chrono::seconds kWaitAfterStop{5};
  Clock::time_point deadline = Clock::now() + kWaitAfterStop;
  command.wait([&] {
    if (!stop_requested()) deadline = Clock::now() + kWaitAfterStop;
    return has_answered() || Clock::now() > deadline;
  });
}

std::string answer_of(const std::vector<std::string>& words) {
  Subprocess command(words);
  await_answer(command);
  return command.output();
}

std::size_t read_longest_array() {
  const std::string config = answer_of({"scontrol", "show", "config"});
  std::vector<std::int64_t> limits;
  for (const std::string_view key : {"MaxArraySize", "max_array_tasks"}) {
    const std::size_t equals = config.find('=', config.find(key));
    if (equals != std::string::npos) limits.push_back(std::atoll(&config[equals + 1]));
  }
  if (limits.empty()) {
    throw InputError(fmt::format("--slurm: 'scontrol show config' gave no MaxArraySize; is Slurm up?\n{}",
                                 split(trim(config), '\n').back()));
  }
  if (std::ranges::min(limits) < 1) throw InputError("--slurm: this cluster allows no job arrays");
  return std::ranges::min(limits);
}

bool mentions(std::string_view text, std::string_view words) { return text.find(words) != text.npos; }

/// At the cluster's MaxJobCount, sbatch would go on offering the same array for two minutes.
bool is_retrying(std::string_view said) { return mentions(said, "sleeping and retrying"); }

/// sbatch names the limit, such as AssocMaxSubmitJobLimit or QOSMaxSubmitJobPerUserLimit, and then adds a
/// line that is the same for limits on size and time. Without the name, that line is all there is to go by.
bool is_queue_full(std::string_view said) {
  return is_retrying(said) || mentions(said, "SubmitJob") ||
         (mentions(said, "job submit limit") && std::ranges::count(said, '\n') == 1);
}

/// Escapes the folder for sbatch's --output. A backslash in it turns off Slurm's % patterns, so then the jobs
/// share one log.
std::string log_pattern(const std::string& batch) {
  if (batch.find('\\') != std::string::npos)
    return fmt::format("{}/jobs.log", fmt::join(split(batch, '\\'), "\\\\"));
  return fmt::format("{}/%A_%a.log", fmt::join(split(batch, '%'), "%%"));
}

/// The line "ID" or "ID;CLUSTER" in sbatch's output, with its end, or nothing if it has not come yet.
std::string job_line(const std::string& said) {
  const std::vector<std::string> lines = split(said, '\n');
  for (const std::string& line : std::span(lines).first(lines.size() - 1)) {
    if (parse_integer(trim(split(line, ';').front()))) return line + '\n';
  }
  return "";
}

/// One job array, whose `sbatch --wait` runs until it ends. The destructor cancels any jobs that are left.
struct JobArray {
  explicit JobArray(const std::vector<std::string>& words) : sbatch(words) {}
  ~JobArray() {
    if (tasks_left.empty()) return;
    const std::vector<std::string> job = split(trim(job_line(sbatch.output())), ';');
    std::vector<std::string> words{"scancel", job[0]};
    if (job.size() > 1) words.push_back("--clusters=" + job[1]);
    try {
      tell_user(answer_of(words));
    } catch (const InputError& error) {
      warn_user(error.what());
    }
  }

  Subprocess sbatch;
  std::size_t bytes_shown = 0;  // of sbatch's output
  std::set<std::size_t> tasks_left;
};

/// Feeds some tasks to Slurm's queue as job arrays.
class Batch {
 public:
  /// Writes the tasks to a new folder, as the jobs of a killed sweep may still be reading an older one.
  Batch(std::span<const Task> tasks, const fs::path& sweep_folder, const Cluster& cluster)
      : cluster_(cluster), tasks_(tasks.size()) {
    const fs::path parent = fs::absolute(sweep_folder) / "slurm";
    std::error_code error;
    for (int number = 1; !fs::create_directories(folder_ = parent / std::to_string(number), error);
         ++number) {
      if (error) throw InputError(fmt::format("cannot make {}: {}", folder_.string(), error.message()));
    }
    write_file(folder_ / "job.sh", kJobScript);
    for (std::size_t task = 0; task < tasks_; ++task) write_task_file(tasks[task], folder_ / task_name(task));
  }

  /// Returns the tasks whose jobs ended well.
  std::set<std::size_t> run(const TaskProgress& progress) {
    std::size_t refill_level = 0;
    Clock::time_point last_busy = Clock::now();
    while (!stop_requested() && (submitted_ < tasks_ || queued() > 0)) {
      if (queued() <= refill_level) {
        fill_queue();
        refill_level = queued() * 3 / 4;
      }
      if (queued() > 0) last_busy = Clock::now();
      if (Clock::now() - last_busy > kLongestWaitForRoom && !stop_requested()) {
        throw InputError(fmt::format(
            "--slurm: the queue has no room for even one job; run the sweep again when it has\n{}",
            refusal_));
      }
      progress(submitted_ - queued());
      std::this_thread::sleep_for(queued() > 0 || stop_requested() ? kPollPause : kPauseAfterRefusal);
      note_ended_jobs();
    }
    return succeeded_;
  }

 private:
  static fs::path task_name(std::size_t task) { return fmt::format("{}.task", task); }

  std::size_t queued() const {
    std::size_t jobs = 0;
    for (const JobArray& array : arrays_) jobs += array.tasks_left.size();
    return jobs;
  }

  /// The room in the queue depends on limits that only the accounting database knows, and on the user's other
  /// jobs. So it is found by trial, halving an array that is refused until it would add little to the queue.
  void fill_queue() {
    std::size_t size = cluster_.longest_array;
    while (size > 0 && submitted_ < tasks_ && !stop_requested()) {
      if (cluster_.most_running && queued() > 0) return;  // Slurm's throttle applies to each array alone
      size = std::min(size, tasks_ - submitted_);
      if (submit(size)) continue;
      size /= 2;
      if (size < queued() / 4) return;
    }
  }

  /// Submits the next `count` tasks. Returns false if the queue has no room for them, or a stop is requested.
  bool submit(std::size_t count) {
    std::vector<std::string> words{"sbatch", "--job-name=flitwave", "--output=" + log_pattern(folder_),
                                   "--open-mode=append"};
    words.insert(words.end(), cluster_.sbatch_options.begin(), cluster_.sbatch_options.end());
    const std::string throttle = cluster_.most_running ? fmt::format("%{}", *cluster_.most_running) : "";
    words.insert(words.end(), {"--wait", "--parsable", fmt::format("--array=0-{}{}", count - 1, throttle),
                               folder_ / "job.sh", fs::read_symlink("/proc/self/exe"), folder_,
                               std::to_string(submitted_)});
    JobArray& array = arrays_.emplace_back(words);
    await_answer(array.sbatch, [&] {
      const std::string said = array.sbatch.output();
      return is_retrying(said) || !job_line(said).empty();
    });
    const std::string said = array.sbatch.output();
    if (const std::string job = job_line(said); !job.empty()) {
      tell_user(said.substr(0, said.find(job)));
      array.bytes_shown = said.find(job) + job.size();
      while (array.tasks_left.size() < count) array.tasks_left.insert(submitted_++);
      return true;
    }
    arrays_.pop_back();
    refusal_ = trim(said);
    if (stop_requested() || is_queue_full(said)) return false;
    throw InputError(fmt::format("--slurm: sbatch did not submit the job array\n{}", refusal_));
  }

  /// sbatch can take half a minute to notice the end of an array, so the tasks' files are watched too.
  void note_ended_jobs() {
    const std::set<fs::path> files(fs::directory_iterator(folder_), {});
    arrays_.remove_if([&](JobArray& array) {
      const bool sbatch_ended = !array.sbatch.running();
      std::erase_if(array.tasks_left, [&](std::size_t task) {
        const bool done = !files.contains(folder_ / task_name(task)) || array.sbatch.status() == 0;
        if (done) succeeded_.insert(task);
        return done;
      });
      // If sbatch failed, its jobs may still be queued. Removing the array cancels them.
      if (sbatch_ended && !array.tasks_left.empty())
        tell_user(array.sbatch.output().substr(array.bytes_shown));
      return sbatch_ended || array.tasks_left.empty();
    });
  }

  const Cluster& cluster_;
  std::size_t tasks_;
  fs::path folder_;
  std::list<JobArray> arrays_;
  std::size_t submitted_ = 0;
  std::set<std::size_t> succeeded_;
  std::string refusal_;  // what sbatch said when it last refused an array
};

/// The sweep looked for each point before submitting it, and NFS may go on answering that it is missing.
void await_results(std::span<const Task> tasks, std::set<std::size_t> awaited, const PointStore& store) {
  const auto deadline = Clock::now() + kLongestWaitForResults;
  for (bool told = false;; told = true) {
    store.refresh();
    std::erase_if(awaited, [&](std::size_t task) { return tasks[task].has_rows(store); });
    if (awaited.empty() || stop_requested() || Clock::now() > deadline) return;
    if (!told) {
      tell_user(fmt::format("Waiting for the results of {} to show in {}\n", counted(awaited.size(), "job"),
                            store.folder().string()));
    }
    std::this_thread::sleep_for(kPollPause);
  }
}

}  // namespace

Cluster::Cluster(std::vector<std::string> options, std::optional<unsigned> throttle)
    : sbatch_options(std::move(options)), most_running(throttle) {
  std::ranges::for_each(sbatch_options, check_sbatch_option);
  for (const char* command : {"sbatch", "scancel", "scontrol"}) {
    if (is_on_path(command)) continue;
    throw InputError(fmt::format(
        "--slurm needs Slurm's {}, which is not on the PATH; without --slurm, the sweep runs on this machine",
        command));
  }
  longest_array = read_longest_array();
}

void perform_on_cluster(std::span<const Task> tasks, const PointStore& store, const Cluster& cluster,
                        const TaskProgress& progress) {
  std::set<std::size_t> succeeded = Batch(tasks, store.sweep_folder(), cluster).run(progress);
  await_results(tasks, std::move(succeeded), store);
}

}  // namespace flitwave
