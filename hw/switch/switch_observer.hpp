// What a switch tells those who watch it, such as probes and `explain`. Watching changes no result.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/hw/core/packet.hpp"

namespace flitwave {

/// A flit that has won its output.
struct Departure {
  Flit flit;  // on its output VC
  Port input = 0;
  Port output = 0;

  // These are set only by a switch that deflects.
  Cycle arrived = 0;
  std::optional<PacketId> deflected_by;  // the packet that had the output which this flit wanted
};

/// Within a cycle, a switch reports in the order below, and skips what its kind does not do. One that holds
/// no flit sleeps, and reports only arrivals. A core with a speed-up repeats its part for each of its steps.
class SwitchObserver {
 public:
  virtual ~SwitchObserver() = default;

  /// Arrivals are reported before the rising edge of the cycle in which they can be used.
  virtual void flit_arrived(RouterId /*router*/, Port /*port*/, Flit /*flit*/) {}
  virtual void credit_arrived(RouterId /*router*/, Port /*port*/, Vc /*vc*/) {}

  /// `candidates` is empty unless the route was chosen by weight.
  virtual void routed(RouterId /*router*/, Crossing /*route*/, PacketSlot /*packet*/,
                      std::span<const Candidate> /*candidates*/) {}

  virtual void vcs_requested(RouterId /*router*/, std::span<const Bid> /*bids*/) {}
  virtual void vc_granted(RouterId /*router*/, Crossing /*route*/, PacketSlot /*packet*/, Vc /*output_vc*/) {}
  virtual void switch_requested(RouterId /*router*/, std::span<const Bid> /*bids*/) {}

  /// The cycle's decisions are made and no flit has moved yet, so Switch::list_queues now shows what each
  /// queue does in this cycle.
  virtual void switch_granted(RouterId /*router*/, std::span<const Crossing> /*grants*/) {}

  virtual void departed(RouterId /*router*/, const Departure& /*departure*/) {}

  /// With output queues: a flit that has won the switch can leave its output queue from the cycle `ready`.
  virtual void queued_at_output(RouterId /*router*/, Port /*port*/, Flit /*flit*/, Cycle /*ready*/) {}

  /// Each output has picked its flit and none has moved yet, as Switch::list_queues now shows.
  virtual void links_granted(RouterId /*router*/) {}
  virtual void left_output_queue(RouterId /*router*/, Port /*port*/, Flit /*flit*/) {}

  virtual void was_reset(RouterId /*router*/) {}
};

/// The observers of one switch.
class Observers {
 public:
  explicit Observers(RouterId router) : router_(router) {}

  void add(SwitchObserver& observer) { observers_.push_back(&observer); }
  void remove(SwitchObserver& observer) { std::erase(observers_, &observer); }
  bool any() const { return !observers_.empty(); }

  /// Calls a method of SwitchObserver on each. It is kept out of line, so that it does not swell the stages.
  [[gnu::noinline]] void notify(auto event, auto... arguments) const {
    for (SwitchObserver* observer : observers_) (observer->*event)(router_, arguments...);
  }

 private:
  std::vector<SwitchObserver*> observers_;
  RouterId router_;
};

}  // namespace flitwave
