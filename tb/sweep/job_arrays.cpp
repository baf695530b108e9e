#include "flitwave/tb/sweep/job_arrays.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

bool mentions(std::string_view text, std::string_view words) { return text.find(words) != text.npos; }

/// At the cluster's MaxJobCount, sbatch would go on offering the same array for two minutes.
bool is_retrying(std::string_view said) { return mentions(said, "sleeping and retrying"); }

/// sbatch names the limit, such as AssocMaxSubmitJobLimit or QOSMaxSubmitJobPerUserLimit, and then adds a
/// line that is the same for limits on size and time. Without the name, that line is all there is to go by.
bool is_queue_full(std::string_view said) {
  return is_retrying(said) || mentions(said, "SubmitJob") ||
         (mentions(said, "job submit limit") && std::ranges::count(said, '\n') == 1);
}

void pass_on_output(SlurmTool& tool) {
  while (const std::optional<std::string> line = tool.read_line()) tell_user(*line);
}

void cancel_array(const std::vector<std::string>& scancel_words) {
  try {
    SlurmTool scancel(scancel_words);
    pass_on_output(scancel);
  } catch (const InputError& error) {
    warn_user(error.what());
  }
}

std::set<std::size_t> tasks_in(const std::filesystem::path& batch) {
  std::set<std::size_t> tasks;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(batch)) {
    const std::optional<std::int64_t> task = parse_integer(entry.path().stem().string());
    if (task && entry.path().extension() == ".task") tasks.insert(*task);
  }
  return tasks;
}

}  // namespace

JobArrays::~JobArrays() {
  for (const Array& array : arrays_) cancel_array(array.scancel_words);
}

bool JobArrays::submit(std::vector<std::string> sbatch_words, std::size_t count) {
  auto sbatch = std::make_unique<SlurmTool>(std::move(sbatch_words));
  std::string said;
  while (const std::optional<std::string> line = is_retrying(said) ? std::nullopt : sbatch->read_line()) {
    const std::vector<std::string> fields = split(trim(*line), ';');  // the id, and perhaps a cluster
    if (fields.empty() || !parse_integer(fields.front())) {
      said += *line;
      continue;
    }
    tell_user(said);
    Array& array = arrays_.emplace_back(Array{std::move(sbatch), {"scancel", fields.front()}});
    if (fields.size() > 1) array.scancel_words.push_back("--clusters=" + fields[1]);
    for (queued_ += count; count > 0; --count) array.tasks_left.insert(submitted_++);
    return true;
  }
  refusal_ = trim(said);
  if (stop_requested() || is_queue_full(said)) return false;
  throw InputError(fmt::format("--slurm: sbatch did not submit the job array\n{}", refusal_));
}

/// sbatch can take half a minute to notice the end of an array, so the tasks' files are watched too.
void JobArrays::poll() {
  const std::set<std::size_t> unfinished = tasks_in(batch_);
  queued_ = 0;
  for (Array& array : arrays_) {
    const bool ended = !array.sbatch->running();
    std::erase_if(array.tasks_left, [&](std::size_t task) {
      const bool done = !unfinished.contains(task) || array.sbatch->succeeded();
      if (done) succeeded_.insert(task);
      return done;
    });
    if (ended && !array.tasks_left.empty()) {
      pass_on_output(*array.sbatch);
      cancel_array(array.scancel_words);  // in case it was sbatch that failed, and not the jobs
      array.tasks_left.clear();
    }
    queued_ += array.tasks_left.size();
  }
  arrays_.remove_if([](const Array& array) { return array.tasks_left.empty(); });
}

}  // namespace flitwave
