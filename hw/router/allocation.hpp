// What the VC and switch allocators have in common.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "flitwave/hw/alloc/allocator.hpp"
#include "flitwave/hw/link/packet.hpp"
#include "flitwave/hw/router/credit_counters.hpp"
#include "flitwave/hw/router/input_buffers.hpp"

namespace flitwave {

/// Cycles in which the flit at the front of a VC was ready for a stage and did not pass it.
struct Stalls {
  std::uint64_t no_vc = 0;
  std::uint64_t no_credit = 0;
  std::uint64_t lost_switch = 0;
};

/// Lists that last for one switch's cycle. All the switches of a fabric share them, so they stay in the
/// cache.
struct AllocationScratch {
  /// Sizes the lists for the worst case, so that adding to them needs no test. An entry may be written and
  /// then dropped, hence one more.
  void fit(std::size_t input_vcs, std::size_t most_requests) {
    if (crossings.size() <= input_vcs) crossings.resize(input_vcs + 1);
    if (requests.size() <= most_requests) requests.resize(most_requests + 1);
  }

  AllocatorScratch allocator;
  std::vector<Crossing> crossings;
  std::vector<Request> requests;
  std::vector<VcIndex> speculators;  // heads that bid for the switch while they bid for a VC
};

/// The blocks that the allocators work on.
struct Datapath {
  InputBuffers& inputs;
  CreditCounters& credits;
  const PacketPool& packets;
  Cycle now;

  const Message& message_at(const InputVc& vc) const { return packets[vc.front_flit().packet].message; }

  /// A priority that puts older packets first. It leaves the top priority bit clear.
  std::uint64_t age_priority(const InputVc& vc) const {
    constexpr Cycle kOldest = (Cycle{1} << (kPriorityBits - 1)) - 1;
    return static_cast<std::uint64_t>(kOldest - std::clamp<Cycle>(now - message_at(vc).created, 0, kOldest));
  }
};

}  // namespace flitwave
