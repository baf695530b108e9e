// The state of one input VC and of one input port, each in a cache line. InputBuffers keeps them.
#pragma once

#include <cstdint>

#include "flitwave/hw/link/taps.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

/// One VC of one port, numbered port * vcs + vc.
using VcIndex = std::uint16_t;

enum class VcState : std::uint8_t { active, idle, routed };

/// A way through the crossbar: from one input VC to an output port.
struct alignas(8) Crossing {
  Port input = 0;
  Port output = 0;
  Vc vc = 0;
  VcIndex index = 0;  // of the input and the VC together
};

struct alignas(kCacheLine) InputPort {
  CreditTap upstream;
  FlitReceiver* owner = nullptr;
  std::uint64_t departures_less_arrivals = 0;  // sums of cycles, modulo 2^64
  FlitCount capacity = 0;                      // of all VCs together
  FlitCount count = 0;
  FlitCount peak = 0;
};

struct alignas(kCacheLine) InputVc : Crossing, FlitInlet {
  InputPort* port = nullptr;
  OutputVc* to = nullptr;  // while it is active
  Flit* ring = nullptr;
  VcMask allowed = 0;  // the output VCs that the route permits
  Cycle ready_at = 0;  // when the latest stage is through with the head
  FlitCount ring_size = 0;
  FlitCount front = 0;
  FlitCount count = 0;
  Vc output_vc = 0;
  VcState state = VcState::idle;

  const Flit& front_flit() const { return ring[front]; }
};
static_assert(sizeof(InputPort) == kCacheLine && sizeof(InputVc) == kCacheLine);

}  // namespace flitwave
