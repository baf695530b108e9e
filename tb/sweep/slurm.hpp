// Performs tasks as Slurm job arrays. The nodes must see the program and the sweep's folder at the same
// paths.
#pragma once

#include "flitwave/tb/sweep/task.hpp"

namespace flitwave {

struct Cluster {
  /// Throws InputError if there is no cluster that takes arrays, or an option would break the sweep's own.
  Cluster(std::vector<std::string> options, std::optional<unsigned> throttle);

  std::vector<std::string> sbatch_options;
  std::optional<unsigned> most_running;
  std::size_t longest_array = 0;
};

/// Returns once every job has ended. On a request to stop, or an error, it cancels them.
void perform_on_cluster(std::span<const Task> tasks, const PointStore& store, const Cluster& cluster,
                        const TaskProgress& progress);

}  // namespace flitwave
