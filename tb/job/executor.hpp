// Runs a job's operations in the order that their dependencies allow. Its caller carries the messages.
//
// Each of a rank's CPUs takes operations in the order in which they become ready, with computation last among
// those that are ready together. Posting a send or a receive takes it no time.
#pragma once

#include <compare>
#include <functional>
#include <queue>
#include <unordered_map>

#include "flitwave/tb/job/match_queue.hpp"

namespace flitwave {

class Executor {
 public:
  /// A send starts no sooner than its tag times `slot_cycles`. The job must outlive this.
  explicit Executor(const Job& job, Cycle slot_cycles = 0);

  /// The next cycle in which something happens without a message, or kNever.
  Cycle next_event() const { return events_.empty() ? kNever : events_.top().at; }

  /// Does all that is due by `now`, and returns the sends that have started, until the next call.
  std::span<const OperationId> advance(Cycle now);

  /// The message has left its source.
  void end_send(OperationId send, Cycle at) { events_.push({at, Stage::end, send}); }

  /// The message is at its destination. Messages are matched in the order of these calls.
  void arrive(OperationId send, Cycle at, bool damaged = false);

  bool finished() const { return ended_ == job_.size(); }
  std::span<const OperationOutcome> outcomes() const { return outcomes_; }

 private:
  /// In the order in which the events of one cycle are taken.
  enum class Stage : std::uint8_t { end, start, ready_to_post, ready_to_compute };

  struct Event {
    Cycle at;
    Stage stage;
    OperationId id;

    auto operator<=>(const Event&) const = default;
  };

  struct Cpu {
    Cycle free_at = 0;
    OperationId last = kNoOperation;  // the computation that ends then
  };

  void make_ready(OperationId id, Cycle at);
  void book_cpu(OperationId id, Cycle now);
  void start(OperationId id, Cycle now);
  void match(OperationId send, OperationId receive, Cycle now);
  void release(OperationId id, bool on_start, Cycle now);

  const Job& job_;
  Cycle slot_cycles_;
  std::vector<OperationOutcome> outcomes_;
  std::vector<std::uint32_t> awaited_;           // per operation, its dependencies that are not yet met
  std::unordered_map<std::uint64_t, Cpu> cpus_;  // by rank and number
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  MatchQueue posted_;
  MatchQueue unexpected_;
  std::vector<OperationId> started_sends_;
  OperationId ended_ = 0;
};

/// Runs the job, as far as it can go, on a network in which every message takes one cycle.
std::vector<OperationOutcome> dry_run(const Job& job);

}  // namespace flitwave
