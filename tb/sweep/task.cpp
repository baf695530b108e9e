#include "flitwave/tb/sweep/task.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "flitwave/tb/sweep/point_inputs.hpp"
#include "flitwave/tb/sweep/search.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

/// Asks the source for each row that the task needs, in turn. Returns whether the task reached its answer.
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
    row = simulate_point({whole_scenario(each.scenario, store.sweep_folder()), each.latency_limit});
    if (row) store.put(each, *row);
    return row;
  });
}

void perform_locally(std::span<const Task> tasks, const PointStore& store, unsigned workers,
                     const TaskProgress& progress) {
  const auto run = [&](std::size_t index) -> std::string {
    tasks[index].perform(store);
    return "";
  };
  std::size_t ended = 0;
  const auto count = [&](std::size_t /*index*/, const JobResult& result) {
    if (result.end == JobResult::End::refused) throw InputError(result.text);
    ++ended;
  };
  run_in_processes({.count = tasks.size(), .run = run, .ended = count, .waiting = [&] { progress(ended); }},
                   workers);
}

void write_task_file(const Task& task, const fs::path& file) {
  write_file(file, json_text({{"build", build_identity()},
                              {"scenario", task.point.scenario},
                              {"latency_limit", or_null(task.point.latency_limit)},
                              {"search", task.search}}));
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
