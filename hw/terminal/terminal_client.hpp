#pragma once

#include <optional>

#include "flitwave/hw/core/packet.hpp"

namespace flitwave {

/// What stands behind the terminals: a testbench, or a bus bridge. In each cycle it hears of arrivals first,
/// then of the cycle itself, and is then asked for messages.
class TerminalClient {
 public:
  virtual ~TerminalClient() = default;

  /// `tail` marks the last flit to arrive, after which the packet is freed.
  virtual void flit_delivered(const Packet& packet, bool tail, Cycle now) = 0;

  /// The moment to wake the terminals that have something to send in this cycle.
  virtual void begin_sending(Cycle now) = 0;

  /// Asked when a woken terminal is free to start a packet. With no message, it sleeps until woken again.
  /// Traffic class c has the VC sets from c * RouterParams::vc_sets on.
  /// A message for no terminal, or too long for the router, ends the simulation with an error.
  virtual std::optional<Message> next_message(TerminalId terminal, VcSet set, Cycle now) = 0;

  /// Under Valiant routing, the router that a message is to go by way of; kNoRouter leaves the draw to the
  /// switch.
  virtual RouterId intermediate_of(const Message& /*message*/) { return kNoRouter; }

  /// The packet has gone down a dead link, and is gone after this call.
  virtual void packet_lost(const Packet& /*packet*/, Cycle /*now*/) {}

  /// A flit has left its source.
  virtual void flit_injected(const Packet& /*packet*/, Flit /*flit*/, Cycle /*now*/) {}
};

}  // namespace flitwave
