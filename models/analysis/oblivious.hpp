// Carries a demand over a routing that ignores congestion, one target at a time. Listed routes are equally
// likely, and parallel links share their load evenly.
#pragma once

#include <vector>

#include "flitwave/models/analysis/latency.hpp"

namespace flitwave {

struct CarriedDemand {
  std::vector<double> link_flits;  // per channel, in the demand's units; 0 unless it leads to a router
  double zero_load_latency = 0;
};

/// Needs minimal or Valiant routing, and a demand with some flits.
CarriedDemand carry(const Routing& routing, const Wiring& wiring, Demand& demand, const PacketTiming& timing);

}  // namespace flitwave
