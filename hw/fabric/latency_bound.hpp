// Bounds on the latency of a packet that is alone in a fabric.
#pragma once

#include "flitwave/hw/fabric/fabric_params.hpp"

namespace flitwave {

/// The sum of the `count` longest delays among all links, those of terminals included.
Cycle longest_delays(const Topology& topology, unsigned count);

/// A bound on the longest packet's latency, alone, through `routers` routers and `wires` cycles of wire.
Cycle lone_latency(const FabricParams& params, Cycle routers, Cycle wires);

/// No lone packet takes longer than this from creation to delivery.
Cycle lone_latency_bound(const FabricParams& params);

}  // namespace flitwave
