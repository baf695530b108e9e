// Packets in flight, and the pool that holds them.
#pragma once

#include <cstdint>
#include <vector>

#include "flitwave/hw/core/flit.hpp"
#include "flitwave/models/core/fixed_array.hpp"
#include "flitwave/models/routing/route_selector.hpp"

namespace flitwave {

/// What a terminal's client asks to have sent.
struct Message {
  PacketId id = 0;
  Cycle created = 0;
  TerminalId source = 0;
  TerminalId destination = 0;
  FlitCount flits = 1;
  std::uint32_t tag = 0;      // carried for the client
  std::uint64_t context = 0;  // likewise
};

/// Routing fields fill the first cache line; the length is in the second.
struct alignas(kCacheLine) Packet {
  Header header;
  FlitCount awaited = 0;  // flits that have yet to reach the destination
  ClassMask classes = 0;  // those allowed on the latest hop; none before the first
  PathCost travelled;
  VcSet set = 0;  // which also tells its traffic class
  Message message;
  Cycle injected = 0;

  bool in_flight() const { return awaited > 0; }
};

/// Flits name their packet by its slot here, which keeps them small. Only terminals add and remove packets.
class PacketPool {
 public:
  /// Invalidates references into the pool.
  PacketSlot add(const Message& message, Address destination, VcSet set = 0) {
    if (free_.empty()) {
      free_.push_back(slots_++);
      packets_.emplace_back();
    }
    const PacketSlot slot = free_.back();
    free_.pop_back();
    packets_[slot] = {
        .header = {.destination = destination}, .awaited = message.flits, .set = set, .message = message};
    return slot;
  }

  void remove(PacketSlot slot) { free_.push_back(slot); }

  Packet& operator[](PacketSlot slot) { return packets_[slot]; }
  const Packet& operator[](PacketSlot slot) const { return packets_[slot]; }
  PacketSlot slots() const { return slots_; }
  bool holds(PacketSlot slot) const { return slot < slots_ && packets_[slot].in_flight(); }

  /// Accepts `slots()` too, so that a caller can clamp a slot that it has not checked.
  void prefetch(PacketSlot slot) const { prefetch_lines(packets_.data() + slot); }

  std::size_t in_flight() const { return slots_ - free_.size(); }

  void reset() {
    slots_ = 0;
    packets_.clear();
    free_.clear();
  }

 private:
  PacketSlot slots_ = 0;
  std::vector<Packet> packets_;
  std::vector<PacketSlot> free_;
};

}  // namespace flitwave
