#pragma once

#include "flitwave/hw/link/packet.hpp"

namespace flitwave {

/// Follows a run without changing what the hardware does.
class Watcher {
 public:
  virtual ~Watcher() = default;

  /// Its terminal has started on it.
  virtual void packet_drawn(const Message& /*message*/, Cycle /*now*/) {}
  virtual void flit_injected(const Packet& /*packet*/, Flit /*flit*/, Cycle /*now*/) {}
  virtual void packet_delivered(const Packet& /*packet*/, bool /*measured*/, Cycle /*now*/) {}

  /// Faults have left it no path, or it has gone down a dead link.
  virtual void packet_dropped(const Message& /*message*/, Cycle /*now*/) {}

  /// After the rising edge of a cycle. Cycles in which the fabric is empty may be skipped.
  virtual void cycle_ended(Cycle /*now*/) {}

  /// Asked before each cycle; true ends the run as interrupted.
  virtual bool wants_to_stop(Cycle /*next*/) { return false; }
};

}  // namespace flitwave
