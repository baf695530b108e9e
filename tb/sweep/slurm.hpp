// Performs tasks as Slurm job arrays. The nodes must see the program and the sweep's folder at the same
// paths.
#pragma once

#include "flitwave/tb/sweep/task.hpp"

namespace flitwave {

class JobArrays;

class Slurm {
 public:
  /// Throws InputError if there is no cluster that takes arrays, or an option would break the sweep's own.
  Slurm(std::vector<std::string> sbatch_options, std::optional<unsigned> most_running);

  /// Returns once every job has ended. On a request to stop, or an error, it cancels them.
  void perform(std::span<const Task> tasks, const PointStore& store, const TaskProgress& progress) const;

 private:
  void fill_queue(JobArrays& arrays, const std::filesystem::path& batch, std::size_t tasks) const;
  std::vector<std::string> sbatch_words(const std::filesystem::path& batch, std::size_t first,
                                        std::size_t count) const;

  std::vector<std::string> options_;
  std::optional<unsigned> most_running_;
  std::size_t array_limit_ = 0;
};

/// What each job does. It removes the task's file once the task is done.
void perform_task_file(const std::filesystem::path& file);

}  // namespace flitwave
