// What a fabric will take in memory and in time, known before it is built.
#pragma once

#include "flitwave/hw/fabric/fabric_params.hpp"

namespace flitwave {

/// The host memory of the fabric and its terminals. It stops counting once it is past `enough`.
double estimated_bytes(const FabricParams& params, double enough);

/// The sum of the `count` longest delays among all links, those of terminals included.
Cycle longest_delays(const Topology& topology, unsigned count);

/// A bound on the longest packet's latency, alone, through `routers` routers and `wires` cycles of wire.
Cycle lone_latency(const FabricParams& params, Cycle routers, Cycle wires);

/// No lone packet takes longer than this from creation to delivery.
Cycle lone_latency_bound(const FabricParams& params);

}  // namespace flitwave
