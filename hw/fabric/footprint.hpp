// What a fabric will take in memory and in time, known before it is built.
#pragma once

#include <limits>

#include "flitwave/hw/fabric/fabric_params.hpp"

namespace flitwave {

/// The host memory of a fabric and its terminals, in bytes.
struct Footprint {
  double empty = 0;
  double flits = 0;  // the least that full buffers add

  double total() const { return empty + flits; }
};

/// It stops counting once the total is past `enough`.
Footprint footprint(const FabricParams& params, double enough = std::numeric_limits<double>::infinity());

/// The sum of the `count` longest delays among all links, those of terminals included.
Cycle longest_delays(const Topology& topology, unsigned count);

/// A bound on the longest packet's latency, alone, through `routers` routers and `wires` cycles of wire.
Cycle lone_latency(const FabricParams& params, Cycle routers, Cycle wires);

/// No lone packet takes longer than this from creation to delivery.
Cycle lone_latency_bound(const FabricParams& params);

}  // namespace flitwave
