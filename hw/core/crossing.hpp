// What the VC and switch allocators are asked for, and what they grant.
#pragma once

#include <cstdint>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// One VC of one port of a switch, numbered port * vcs + vc.
using VcIndex = std::uint16_t;

/// A way through the crossbar, from an input VC to an output port. It fits one 64-bit word.
struct alignas(8) Crossing {
  Port input = 0;
  Port output = 0;
  Vc vc = 0;
  VcIndex index = 0;  // of `input` and `vc` together
};

/// A request that an input VC made of an allocator.
struct Bid {
  Crossing crossing;
  bool speculative = false;  // made for the switch by a head that has no output VC yet
};

struct VcGrant {
  VcIndex input = 0;
  Vc output_vc = 0;
};

}  // namespace flitwave
