// Decides which targets' terminals stop taking requests, so that a slow target backs up into the fabric.
//
// Responses have their own VCs and are always taken, so requests cannot block them. Only whole requests that
// are next in order count towards the bound, so neither long payloads nor reordering can fill it with parts.
// What can still deadlock is a target that waits for another request, which is stuck behind the target's own
// backlog. `make_way_for_bridges` and `end_long_stalls` break that by exceeding the bound.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "flitwave/hw/terminal/terminals.hpp"
#include "flitwave/hw/tlm/interconnect.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave::bridge {

inline constexpr VcSet kRequests = 0;
inline constexpr VcSet kResponses = 1;
inline constexpr unsigned kVcSets = 2;

/// The requests that have reached a target's terminal, and that count towards its bound.
struct Backlog {
  std::size_t queued = 0;       // not yet taken by the target
  std::size_t extra_calls = 0;  // blocking calls inside it, beyond one from each initiator
};

/// A request that has not reached its target's terminal yet.
struct PendingRequest {
  TerminalId source = 0;
  TerminalId destination = 0;
  Cycle since = 0;
};

/// The terminals whose backlog is bounded.
std::set<TerminalId> bounded_targets(const InterconnectParams& params);

class PushBack {
 public:
  /// Each bounded terminal must be one of the fabric's receivers. Warnings give the `name`.
  PushBack(const InterconnectParams& params, Terminals& terminals, std::string name);

  /// Takes effect when `update` reaches the cycle `from`.
  void set_backlog(TerminalId terminal, Backlog backlog, Cycle from);

  /// Count the transactions that a terminal's own initiator has under way.
  void request_sent(TerminalId initiator) { ++under_way_[initiator]; }
  void response_arrived(TerminalId initiator) { --under_way_[initiator]; }

  void update(Cycle now);
  bool up_to_date() const { return changes_.empty(); }

  /// Whether some terminal is refusing requests.
  bool holding() const { return !full_.empty(); }

  /// For a fabric at a standstill. If a target's own request is stuck although its destination has room, each
  /// full target that may be a bridge takes one more request. Returns whether any does.
  bool make_way_for_bridges(std::span<const PendingRequest> pending);

  /// Lifts a full target's bound once both it and a request that it may be waiting for have been stuck for
  /// max_stall_cycles. Returns the earliest deadline, which has passed if a bound was lifted, or kNever.
  Cycle end_long_stalls(std::span<const PendingRequest> pending, Cycle now);

 private:
  struct Target {
    Backlog backlog;
    Cycle changed = 0;
    bool bounded = false;
  };

  struct Change {
    Cycle from = 0;
    TerminalId terminal = 0;
    Backlog backlog;
  };

  void set_full(TerminalId terminal, bool full);
  Cycle stall_deadline(TerminalId terminal, std::span<const PendingRequest> pending) const;

  Terminals& terminals_;
  std::string name_;
  unsigned classes_;
  unsigned max_backlog_;
  Cycle max_stall_cycles_;
  std::map<TerminalId, Target> targets_;  // every terminal in the address map
  std::vector<unsigned> under_way_;       // per terminal
  std::set<TerminalId> full_;
  Fifo<Change> changes_;
};

}  // namespace flitwave::bridge
