// Works out what each input VC is doing, and what it waits for, from the state of the core. The core keeps no
// record of either, so they cost nothing until someone asks.
#pragma once

#include <span>
#include <vector>

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/blocks/switch_allocator.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/link/credit_counters.hpp"
#include "flitwave/hw/switch/queue_state.hpp"

namespace flitwave {

/// A view of one core, valid for as long as the core is.
struct QueueInspector {
  /// Between cycles, a VC that is able to send reads as `lost_switch`.
  Activity activity_of(const InputVc& vc, Cycle now) const;

  void list_queues(Cycle now, std::vector<QueueState>& queues) const;

  const InputVcs& inputs;
  const CreditCounters& credits;
  const SwitchAllocator& switch_allocator;
  const RouterParams& params;
  const PacketPool& packets;
  const std::span<const Crossing>& grants;  // this cycle's, during SwitchObserver::switch_granted
  ClassMask adaptive_classes;               // as in FabricConfig
};

}  // namespace flitwave
