// The unit of work that goes to a process or a Slurm job. Its only output is the points that it stores.
#pragma once

#include <functional>
#include <span>

#include "flitwave/tb/sweep/store.hpp"

namespace flitwave {

struct Task {
  Point point;          // its scenario is abridged
  bool search = false;  // a whole search for saturation, rather than that one point

  /// Whether the store has a reusable row for all that the task needs.
  bool done(const PointStore& store) const;

  /// Whether the store has all that performing it leaves there, failed points included.
  bool has_rows(const PointStore& store) const;

  /// Simulates whatever the store lacks. Throws InputError if it cannot write there.
  void perform(const PointStore& store) const;
};

/// Told, several times a second, how many tasks have ended.
using TaskProgress = std::function<void(std::size_t ended)>;

void perform_locally(std::span<const Task> tasks, const PointStore& store, unsigned workers,
                     const TaskProgress& progress);

/// For a Slurm job, which gets its task through a file two folders below the sweep's.
void write_task_file(const Task& task, const std::filesystem::path& file);

/// Removes the file once the task is done, which tells the sweep so.
void perform_task_file(const std::filesystem::path& file);

}  // namespace flitwave
