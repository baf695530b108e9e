#include "flitwave/tb/sweep/slurm.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "flitwave/tb/sweep/job_arrays.hpp"
#include "flitwave/tb/sweep/slurm_tool.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kPollPause{500};
constexpr std::chrono::seconds kPauseAfterRefusal{2};

// How long the queue may stay too full for even one job while none of the sweep's own is in it.
constexpr std::chrono::seconds kLongestWaitForRoom{30};

// A little more than NFS's default acdirmax, for which a client may remember that a name was missing.
constexpr std::chrono::seconds kLongestWaitForResults{65};

// Paths reach the script as arguments, so it holds no text of the user's.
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

std::size_t read_array_limit() {
  SlurmTool scontrol({"scontrol", "show", "config"});
  std::vector<std::int64_t> limits;
  std::string last_line;
  while (const std::optional<std::string> line = scontrol.read_line()) {
    last_line = trim(*line);
    for (const std::string_view key : {"MaxArraySize", "max_array_tasks"}) {
      const std::size_t at = line->find(key);
      if (at != std::string::npos) limits.push_back(std::atoll(line->c_str() + line->find('=', at) + 1));
    }
  }
  if (limits.empty()) {
    throw InputError(
        fmt::format("--slurm: 'scontrol show config' gave no MaxArraySize; is Slurm up?\n{}", last_line));
  }
  if (std::ranges::min(limits) < 1) throw InputError("--slurm: this cluster allows no job arrays");
  return std::ranges::min(limits);
}

/// To Slurm % starts a pattern, unless the path has a backslash: then the jobs share one log.
std::string log_pattern(const std::string& batch) {
  if (batch.find('\\') != std::string::npos)
    return fmt::format("{}/jobs.log", fmt::join(split(batch, '\\'), "\\\\"));
  return fmt::format("{}/%A_%a.log", fmt::join(split(batch, '%'), "%%"));
}

/// In a new folder, as the jobs of a killed sweep may still be reading an older one.
fs::path write_batch(std::span<const Task> tasks, const fs::path& sweep_folder) {
  const fs::path parent = fs::absolute(sweep_folder) / "slurm";
  fs::path batch;
  std::error_code error;
  for (int number = 1; !fs::create_directories(batch = parent / std::to_string(number), error); ++number) {
    if (error) throw InputError(fmt::format("cannot make {}: {}", batch.string(), error.message()));
  }
  write_file(batch / "job.sh", kJobScript);
  const std::string build = build_identity();
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    const Task& task = tasks[index];
    write_file(batch / fmt::format("{}.task", index),
               json_text({{"build", build},
                          {"scenario", task.point.scenario},
                          {"latency_limit", or_null(task.point.latency_limit)},
                          {"search", task.search}}));
  }
  return batch;
}

/// The sweep looked for each point before submitting it, and NFS may go on answering that it is missing.
void await_results(std::span<const Task> tasks, std::set<std::size_t> awaited, const PointStore& store) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForResults;
  for (bool told = false;; told = true) {
    store.refresh();
    std::erase_if(awaited, [&](std::size_t task) { return tasks[task].has_rows(store); });
    if (awaited.empty() || stop_requested() || std::chrono::steady_clock::now() > deadline) return;
    if (!told) {
      tell_user(fmt::format("Waiting for the results of {} to show in {}\n", counted(awaited.size(), "job"),
                            store.folder().string()));
    }
    std::this_thread::sleep_for(kPollPause);
  }
}

}  // namespace

Slurm::Slurm(std::vector<std::string> sbatch_options, std::optional<unsigned> most_running)
    : options_(std::move(sbatch_options)), most_running_(most_running) {
  std::ranges::for_each(options_, check_sbatch_option);
  SlurmTool::require("sbatch");
  SlurmTool::require("scancel");
  array_limit_ = read_array_limit();
}

std::vector<std::string> Slurm::sbatch_words(const fs::path& batch, std::size_t first,
                                             std::size_t count) const {
  std::vector<std::string> words{"sbatch", "--job-name=flitwave", "--output=" + log_pattern(batch),
                                 "--open-mode=append"};
  words.insert(words.end(), options_.begin(), options_.end());
  const std::string throttle = most_running_ ? fmt::format("%{}", *most_running_) : "";
  words.insert(words.end(),
               {"--wait", "--parsable", fmt::format("--array=0-{}{}", count - 1, throttle), batch / "job.sh",
                fs::read_symlink("/proc/self/exe"), batch, std::to_string(first)});
  return words;
}

/// The room in the queue depends on limits that only the accounting database knows, and on the user's other
/// jobs. So it is found by trial, halving an array that is refused until it would add little to the queue.
void Slurm::fill_queue(JobArrays& arrays, const fs::path& batch, std::size_t tasks) const {
  std::size_t size = array_limit_;
  while (size > 0 && arrays.submitted() < tasks && !stop_requested()) {
    if (most_running_ && arrays.queued() > 0) return;  // Slurm throttles each array by itself
    size = std::min(size, tasks - arrays.submitted());
    if (arrays.submit(sbatch_words(batch, arrays.submitted(), size), size)) continue;
    size /= 2;
    if (size < arrays.queued() / 4) return;
  }
}

void Slurm::perform(std::span<const Task> tasks, const PointStore& store,
                    const TaskProgress& progress) const {
  using std::chrono::steady_clock;
  const fs::path batch = write_batch(tasks, store.sweep_folder());
  JobArrays arrays(batch);
  std::size_t refill_level = 0;
  steady_clock::time_point refill_time = steady_clock::now();
  steady_clock::time_point last_busy = refill_time;
  while (!stop_requested() && (arrays.submitted() < tasks.size() || arrays.queued() > 0)) {
    if (arrays.queued() <= refill_level && steady_clock::now() >= refill_time) {
      fill_queue(arrays, batch, tasks.size());
      refill_level = arrays.queued() * 3 / 4;
      if (arrays.queued() == 0) refill_time = steady_clock::now() + kPauseAfterRefusal;
    }
    if (arrays.queued() > 0) last_busy = steady_clock::now();
    if (steady_clock::now() - last_busy > kLongestWaitForRoom && !stop_requested()) {
      throw InputError(
          fmt::format("--slurm: the queue has no room for even one job; run the sweep again when it has\n{}",
                      arrays.refusal()));
    }
    progress(arrays.submitted() - arrays.queued());
    std::this_thread::sleep_for(kPollPause);
    arrays.poll();
  }
  await_results(tasks, arrays.succeeded(), store);
}

void perform_task_file(const fs::path& file) {
  std::ifstream stream(file);
  if (!stream) throw InputError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  Json json = fs::is_regular_file(file) ? Json::parse(stream, nullptr, false) : Json();
  if (!json.is_object() || json["build"] != build_identity())
    throw InputError(fmt::format("{} is not a task that this build of the program wrote", file.string()));
  Task task{{json["scenario"]}, json["search"]};
  if (json["latency_limit"].is_number()) task.point.latency_limit = json["latency_limit"].get<double>();
  task.perform(PointStore(fs::absolute(file).parent_path().parent_path().parent_path()));
  if (!stop_requested()) fs::remove(file);
}

}  // namespace flitwave
