// What a switch's queues keep with each flit.
#pragma once

#include "flitwave/hw/core/core_clock.hpp"
#include "flitwave/hw/core/flit.hpp"

namespace flitwave {

/// A flit in an input VC.
struct InputFlit {
  Flit flit;
  VcMask allowed_vcs = 0;  // of a routed head; kept here so that the VC's own state fits half a cache line
};

/// A flit in an output queue. It takes its place as it wins the switch, and can leave once the core has
/// reached the step `crossed`.
struct OutputFlit {
  Flit flit;
  CoreStep crossed = 0;
};

}  // namespace flitwave
