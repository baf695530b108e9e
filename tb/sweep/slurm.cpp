#include "flitwave/tb/sweep/slurm.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <list>
#include <thread>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "flitwave/tb/sweep/slurm_tool.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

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
  while (const std::optional<std::string> line = scontrol.read_line()) {
    for (const std::string_view key : {"MaxArraySize", "max_array_tasks"}) {
      const std::size_t at = line->find(key);
      if (at != std::string::npos) limits.push_back(std::atoll(line->c_str() + line->find('=', at) + 1));
    }
  }
  if (limits.empty()) throw InputError("--slurm: 'scontrol show config' gave no MaxArraySize; is Slurm up?");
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

std::size_t tasks_left(const fs::path& batch) {
  return std::ranges::count_if(fs::directory_iterator(batch), [](const fs::directory_entry& entry) {
    return entry.path().extension() == ".task";
  });
}

/// Submitted arrays, each with the sbatch that waits for it.
class JobArrays {
 public:
  void submit(std::vector<std::string> words) {
    SlurmTool& sbatch = waiters_.emplace_back(std::move(words));
    while (const std::optional<std::string> line = sbatch.read_line()) {
      const std::vector<std::string> fields = split(trim(*line), ';');  // the id, and perhaps a cluster
      if (!parse_integer(fields.front())) continue;
      scancel_.push_back(fields.front());
      if (fields.size() > 1) scancel_.push_back("--clusters=" + fields[1]);
      return;
    }
    if (stop_requested()) return;
    cancel();
    throw InputError("--slurm: sbatch did not submit the job array");
  }

  bool running() { return std::ranges::any_of(waiters_, &SlurmTool::running); }

  void cancel() const {
    if (scancel_.size() == 1) return;
    for (SlurmTool scancel(scancel_); scancel.read_line();) continue;
  }

 private:
  std::list<SlurmTool> waiters_;
  std::vector<std::string> scancel_{"scancel"};
};

}  // namespace

Slurm::Slurm(std::vector<std::string> sbatch_options) : options_(std::move(sbatch_options)) {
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
  words.insert(words.end(), {"--wait", "--parsable", fmt::format("--array=0-{}", count - 1), batch / "job.sh",
                             fs::read_symlink("/proc/self/exe"), batch, std::to_string(first)});
  return words;
}

void Slurm::perform(std::span<const Task> tasks, const fs::path& sweep_folder,
                    const TaskProgress& progress) const {
  const fs::path batch = write_batch(tasks, sweep_folder);
  JobArrays arrays;
  for (std::size_t first = 0; first < tasks.size() && !stop_requested(); first += array_limit_)
    arrays.submit(sbatch_words(batch, first, std::min(array_limit_, tasks.size() - first)));

  // sbatch can take half a minute to notice the end, so the tasks' files are watched too.
  for (std::size_t left = tasks.size(); left > 0 && arrays.running() && !stop_requested();
       left = tasks_left(batch)) {
    progress(tasks.size() - left);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
  if (tasks_left(batch) > 0) arrays.cancel();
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
