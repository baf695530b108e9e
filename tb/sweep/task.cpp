#include "flitwave/tb/sweep/task.hpp"

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/sweep/point_inputs.hpp"
#include "flitwave/tb/sweep/search.hpp"

namespace flitwave {
namespace {

/// Returns whether the source had every row that the task needs.
bool walk(const Task& task, const RowSource& row_of) {
  return task.search ? find_saturation(task.point.scenario, row_of).saturation.has_value()
                     : row_of(task.point).has_value();
}

}  // namespace

bool Task::done(const PointStore& store) const {
  return walk(*this, [&](const Point& each) { return store.find_reusable(each); });
}

bool Task::has_rows(const PointStore& store) const {
  bool all_found = true;
  walk(*this, [&](const Point& each) {
    std::optional<Json> row = store.find(each);
    all_found = all_found && row.has_value();
    return row;
  });
  return all_found;
}

void Task::perform(const PointStore& store) const {
  walk(*this, [&](const Point& each) {
    std::optional<Json> row = store.find_reusable(each);
    if (row) return row;
    Point whole = each;
    whole.scenario = whole_scenario(each.scenario, store.sweep_folder());
    row = simulate_point(whole);
    if (row) store.put(each, *row);
    return row;
  });
}

void perform_locally(std::span<const Task> tasks, const PointStore& store, unsigned workers,
                     const TaskProgress& progress) {
  const auto run = [&](std::size_t index) -> std::string {
    try {
      tasks[index].perform(store);
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  std::size_t ended = 0;
  const auto count = [&](std::size_t /*index*/, const JobResult& result) {
    if (result.end == JobResult::End::returned && !result.text.empty()) throw InputError(result.text);
    ++ended;
  };
  run_in_processes({.count = tasks.size(), .run = run, .ended = count, .waiting = [&] { progress(ended); }},
                   workers);
}

}  // namespace flitwave
