#include <algorithm>
#include <cmath>

#include "flitwave/tb/job/account.hpp"

namespace flitwave {
namespace {

constexpr RankId kMostTimelineRows = 64;
constexpr Cycle kMostTimelineColumns = 200;

/// A moment at which a rank has one more, or one fewer, computation or send under way.
struct StateChange {
  Cycle at;
  RankId rank;
  JobTimeline::State state;
  std::int8_t step;
};

/// In the order of rank and time. A rank waits from the start, until the last of its operations ends.
std::vector<StateChange> state_changes(const Job& job, std::span<const OperationOutcome> outcomes,
                                       Cycle end) {
  std::vector<StateChange> changes;
  const auto add_span = [&](RankId rank, JobTimeline::State state, Cycle from, Cycle to) {
    if (from >= std::min(to, end)) return;
    changes.push_back({from, rank, state, 1});
    changes.push_back({std::min(to, end), rank, state, -1});
  };
  std::vector<Cycle> done(job.ranks());
  for (OperationId id = 0; id < job.size(); ++id) {
    const Operation& operation = job[id];
    done[operation.rank] = std::max(done[operation.rank], outcomes[id].end);
    if (operation.kind == Operation::Kind::receive) continue;
    add_span(operation.rank,
             operation.kind == Operation::Kind::send ? JobTimeline::sending : JobTimeline::computing,
             outcomes[id].start, outcomes[id].end);
  }
  for (RankId rank = 0; rank < job.ranks(); ++rank) add_span(rank, JobTimeline::waiting, 0, done[rank]);
  std::ranges::sort(changes, {}, [](const StateChange& change) { return std::pair(change.rank, change.at); });
  return changes;
}

}  // namespace

JobTimeline make_timeline(const Job& job, std::span<const OperationOutcome> outcomes, Cycle end) {
  const Cycle width = std::max<Cycle>((end + kMostTimelineColumns - 1) / kMostTimelineColumns, 1);
  const RankId group = (job.ranks() + kMostTimelineRows - 1) / kMostTimelineRows;
  const auto columns = static_cast<std::size_t>((end + width - 1) / width);
  const std::size_t rows = (job.ranks() + group - 1) / group;
  std::vector<std::array<double, 3>> cells(rows * columns);
  std::array<std::int64_t, 3> under_way{};
  Cycle since = 0;
  for (const auto& [at, rank, state, step] : state_changes(job, outcomes, end)) {
    // The time since the last change counts for the first state that the rank was in, column by column.
    const auto* const shown = std::ranges::find_if(under_way, [](std::int64_t count) { return count > 0; });
    for (Cycle from = since; shown != under_way.end() && from < at; from = (from / width + 1) * width) {
      cells[rank / group * columns + from / width][shown - under_way.begin()] +=
          static_cast<double>(std::min(at, (from / width + 1) * width) - from);
    }
    under_way[state] += step;
    since = at;
  }

  JobTimeline timeline{width, group};
  timeline.percent.fill(std::vector(rows, std::vector<int>(columns)));
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::size_t row = cell / columns;
    const auto first_cycle = static_cast<Cycle>(cell % columns) * width;
    const double area = static_cast<double>(std::min<std::size_t>(group, job.ranks() - row * group)) *
                        static_cast<double>(std::min(width, end - first_cycle));
    for (std::size_t state = 0; state < timeline.percent.size(); ++state)
      timeline.percent[state][row][cell % columns] =
          static_cast<int>(std::lround(100 * cells[cell][state] / area));
  }
  return timeline;
}

}  // namespace flitwave
