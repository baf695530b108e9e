#pragma once

#include "flitwave/hw/core/packet.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

/// Follows a run without changing what the hardware does.
class Watcher {
 public:
  virtual ~Watcher() = default;

  /// Before the first cycle. Unless the window is `fixed`, the run may go on to measure another one.
  virtual void run_started(Window /*window*/, bool /*fixed*/) {}

  /// The run gives up a window whose figures it could not trust, for a longer or a later one.
  virtual void window_changed(const Results& /*given_up*/, Window /*next*/) {}

  /// A terminal has taken the packet from the workload, to send it.
  virtual void packet_drawn(const Message& /*message*/, Cycle /*now*/) {}
  virtual void flit_injected(const Packet& /*packet*/, Flit /*flit*/, Cycle /*now*/) {}
  virtual void packet_delivered(const Packet& /*packet*/, Cycle /*now*/) {}

  /// Faults have left the packet no path, or it has gone down a dead link.
  virtual void packet_dropped(const Message& /*message*/, Cycle /*now*/) {}

  /// After the rising edge of a cycle. Cycles in which the fabric is empty may be skipped.
  virtual void cycle_ended(Cycle /*now*/) {}

  /// Asked before each cycle; true ends the run as interrupted.
  virtual bool wants_to_stop(Cycle /*next*/) { return false; }

  virtual void run_ended() {}
};

}  // namespace flitwave
