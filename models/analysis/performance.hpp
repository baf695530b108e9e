// The best that a fabric can do with some traffic: its ideal throughput and zero-load latency.
#pragma once

#include <memory>

#include "flitwave/models/analysis/latency.hpp"
#include "flitwave/models/analysis/limits.hpp"
#include "flitwave/models/routing/algorithms.hpp"

namespace flitwave {

struct CarriedDemand {
  std::vector<double> link_flits;  // per channel, in the demand's units; 0 unless it leads to a router
  double zero_load_latency = 0;
};

/// Finds each link's load and the mean latency, under an oblivious routing. The demand needs flits.
CarriedDemand carry(const Routing& routing, const Wiring& wiring, Demand& demand, const PacketTiming& timing);

struct Performance {
  double zero_load_latency = 0;
  Throughput throughput;           // under adaptive routing, one that no routing can beat
  double oblivious_ideal = 0;      // the ideal throughput of oblivious_paths
  std::vector<double> link_flits;  // as CarriedDemand has them; empty if the paths are not fixed
};

/// Builds another algorithm on the same topology, with the same parameters.
std::shared_ptr<const Routing> rerouted(const std::shared_ptr<const Routing>& routing, MakeRouting* make);

/// Whether the routing is adaptive, and bound to no random intermediate.
inline bool chooses_freely(const Routing& routing) {
  return routing.traits().adaptive() && routing.traits().intermediates != Intermediates::always;
}

/// The routing that an empty fabric follows: minimal if this one chooses freely, and otherwise itself.
std::shared_ptr<const Routing> oblivious_paths(const std::shared_ptr<const Routing>& routing);

/// Needs a demand with some flits. Switches that `deflect` choose freely, whatever the routing.
Performance ideal_performance(const std::shared_ptr<const Routing>& routing, Demand& demand,
                              const PacketTiming& timing, bool deflect = false);

}  // namespace flitwave
