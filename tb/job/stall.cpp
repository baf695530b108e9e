#include "flitwave/tb/job/stall.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/job/executor.hpp"

namespace flitwave {
namespace {

std::string place_in(const Job& job, OperationId id) {
  return fmt::format("{}:{}: rank {}", job.file(), job[id].label, job[id].rank);
}

bool is_unreceived(const Job& job, std::span<const OperationOutcome> outcomes, OperationId id) {
  return job[id].kind == Operation::Kind::send && outcomes[id].partner == kNoOperation;
}

/// A message that nobody takes is the likeliest reason why a receive goes without.
std::string hint_at_stray_message(const Job& job, std::span<const OperationOutcome> outcomes,
                                  RankId destination) {
  for (OperationId id = 0; id < job.size(); ++id) {
    if (is_unreceived(job, outcomes, id) && job[id].peer == destination && outcomes[id].start != kNever) {
      return fmt::format("; nothing takes rank {}'s {}, on line {}", job[id].rank, describe(job[id]),
                         job[id].label);
    }
  }
  return "";
}

/// For each unfinished operation, one that it waits for. Throws if a receive has no send left to wait for.
std::vector<OperationId> find_waits(const Job& job, std::span<const OperationOutcome> outcomes) {
  std::vector<OperationId> waits_for(job.size(), kNoOperation);
  for (const auto& [before, after, on_start] : job.dependencies()) {
    if ((on_start ? outcomes[before].start : outcomes[before].end) == kNever) waits_for[after] = before;
  }
  MatchQueue unstarted(job);
  for (OperationId id = 0; id < job.size(); ++id) {
    if (job[id].kind == Operation::Kind::send && outcomes[id].start == kNever) unstarted.push(id);
  }
  for (OperationId id = 0; id < job.size(); ++id) {
    if (outcomes[id].start == kNever || outcomes[id].end != kNever) continue;
    waits_for[id] = unstarted.take(job[id]);
    if (waits_for[id] != kNoOperation) continue;
    throw InputError(fmt::format("{}: no send matches this {}{}", place_in(job, id), describe(job[id]),
                                 hint_at_stray_message(job, outcomes, job[id].rank)));
  }
  return waits_for;
}

std::string cycle_text(const Job& job, std::span<const OperationId> waits_for, OperationId first) {
  constexpr std::size_t kMostListed = 12;
  std::string text;
  std::size_t length = 0;
  for (OperationId id = first; length == 0 || id != first; id = waits_for[id]) {
    if (++length <= kMostListed)
      text += fmt::format("\n  rank {}, line {}: {}", job[id].rank, job[id].label, describe(job[id]));
  }
  if (length > kMostListed) text += fmt::format("\n  and {} more", grouped(length - kMostListed));
  return fmt::format(
      "{}: a dependency cycle. Each of these waits for the next, and the last for the first:{}",
      place_in(job, first), text);
}

}  // namespace

void require_finished(const Job& job, std::span<const OperationOutcome> outcomes) {
  const auto unfinished = std::ranges::find(outcomes, kNever, &OperationOutcome::end);
  if (unfinished == outcomes.end()) return;
  const std::vector<OperationId> waits_for = find_waits(job, outcomes);
  std::vector<bool> seen(job.size());
  auto id = static_cast<OperationId>(unfinished - outcomes.begin());
  for (; !seen[id]; id = waits_for[id]) seen[id] = true;
  throw InputError(cycle_text(job, waits_for, id));
}

std::optional<std::string> check_job(const Job& job) {
  const std::vector<OperationOutcome> outcomes = dry_run(job);
  const bool stuck = std::ranges::count(outcomes, kNever, &OperationOutcome::end) > 0;
  if (stuck && (job.uses_any_rank() || job.uses_any_tag())) return std::nullopt;
  require_finished(job, outcomes);
  for (OperationId id = 0; id < job.size(); ++id) {
    if (is_unreceived(job, outcomes, id))
      return fmt::format("{}: no recv takes this {}; it is sent all the same", place_in(job, id),
                         describe(job[id]));
  }
  return std::nullopt;
}

}  // namespace flitwave
