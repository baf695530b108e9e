// What a switch counts about itself, from the cycle in which its counters were last cleared.
#pragma once

#include <cstdint>
#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// Cycles, summed over input VCs, in which the front flit was ready for a stage and did not pass it.
struct Stalls {
  std::uint64_t no_vc = 0;
  std::uint64_t no_credit = 0;
  std::uint64_t lost_switch = 0;
};

/// The use of one input port's buffers, all VCs together.
struct BufferUse {
  Cycle flit_cycles = 0;  // a flit counts from the cycle it arrives to the cycle it leaves
  FlitCount peak = 0;
  std::int32_t growth = 0;  // the flits held now, less those held at the start
};

struct SwitchCounters {
  std::vector<BufferUse> inputs;          // per port
  std::vector<std::uint64_t> flits_sent;  // per port
  Stalls stalls;
  std::uint64_t deflections = 0;
};

}  // namespace flitwave
