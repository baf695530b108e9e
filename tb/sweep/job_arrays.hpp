// A batch of tasks in Slurm's queue, as job arrays.
#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <set>

#include "flitwave/tb/sweep/slurm_tool.hpp"

namespace flitwave {

/// Cancels, when it goes, the jobs that have not ended.
class JobArrays {
 public:
  /// A job removes its task's file from `batch` once the task is done.
  explicit JobArrays(std::filesystem::path batch) : batch_(std::move(batch)) {}
  JobArrays(const JobArrays&) = delete;
  JobArrays& operator=(const JobArrays&) = delete;
  ~JobArrays();

  /// Runs an sbatch command for the next `count` tasks. Returns false if the queue has no room for so many,
  /// or a stop is requested. Throws InputError if Slurm refuses them for any other reason.
  bool submit(std::vector<std::string> sbatch_words, std::size_t count);

  /// Finds which jobs have ended.
  void poll();

  std::size_t submitted() const { return submitted_; }
  std::size_t queued() const { return queued_; }

  /// The tasks whose jobs ended well.
  const std::set<std::size_t>& succeeded() const { return succeeded_; }

  /// What sbatch said when it last refused an array.
  const std::string& refusal() const { return refusal_; }

 private:
  struct Array {
    std::unique_ptr<SlurmTool> sbatch;  // which waits for the array to end
    std::vector<std::string> scancel_words;
    std::set<std::size_t> tasks_left;
  };

  std::filesystem::path batch_;
  std::list<Array> arrays_;
  std::size_t submitted_ = 0;
  std::size_t queued_ = 0;
  std::set<std::size_t> succeeded_;
  std::string refusal_;
};

}  // namespace flitwave
