// A flit: eight bytes that name its packet, whose header and payload fields live in the PacketPool.
#pragma once

#include <cstdint>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// A packet's place in the PacketPool. Slots are reused; PacketId is what names a packet to the outside.
using PacketSlot = std::uint32_t;

enum class FlitKind : std::uint8_t { body = 0, head = 1, tail = 2, single = 3 };

constexpr FlitKind flit_kind(FlitCount index, FlitCount flits) {
  return static_cast<FlitKind>((index == 0 ? 1U : 0U) | (index + 1 == flits ? 2U : 0U));
}

struct alignas(8) Flit {
  PacketSlot packet = 0;
  std::uint16_t index = 0;  // within the packet
  Vc vc : 8 = 0;
  FlitKind kind = FlitKind::body;

  bool head() const { return (static_cast<unsigned>(kind) & 1U) != 0; }
  bool tail() const { return kind >= FlitKind::tail; }
};
static_assert(sizeof(Flit) == 8);

}  // namespace flitwave
