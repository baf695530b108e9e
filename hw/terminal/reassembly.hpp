// Puts packets together again from flits that arrive in any order, and checks that each arrives once and
// where it was addressed. Its buffers are as large as they need to be; `peak_flits` says how large that was.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "flitwave/hw/core/check.hpp"
#include "flitwave/hw/core/packet.hpp"

namespace flitwave {

class Reassembly {
 public:
  explicit Reassembly(TerminalId terminals) : held_(terminals) {}

  /// Counts the flit as received.
  [[gnu::noinline]] const Packet& take(PacketPool& packets, TerminalId terminal, Flit flit) {
    require(packets.holds(flit.packet), Check::flit_once, 0);
    Packet& packet = packets[flit.packet];
    require(packet.message.destination == terminal, Check::flit_destination, 0);
    std::vector<bool>& arrived = arrived_.try_emplace(flit.packet, packet.message.flits).first->second;
    require(flit.index < arrived.size() && !arrived[flit.index], Check::flit_once, 0);
    arrived[flit.index] = true;
    peak_flits_ = std::max(peak_flits_, ++held_[terminal]);
    if (--packet.awaited == 0) {
      held_[terminal] -= packet.message.flits;
      arrived_.erase(flit.packet);
    }
    return packet;
  }

  /// The most that any one terminal has held since reset.
  std::uint64_t peak_flits() const { return peak_flits_; }

  void reset() { *this = Reassembly(static_cast<TerminalId>(held_.size())); }

 private:
  std::unordered_map<PacketSlot, std::vector<bool>> arrived_;
  std::vector<std::uint64_t> held_;  // per terminal
  std::uint64_t peak_flits_ = 0;
};

}  // namespace flitwave
