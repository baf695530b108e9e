#include "flitwave/models/analysis/performance.hpp"

namespace flitwave {

std::shared_ptr<const Routing> rerouted(const std::shared_ptr<const Routing>& routing, MakeRouting* make) {
  return make(std::shared_ptr<const Topology>(routing, &routing->topology()), routing->params());
}

std::shared_ptr<const Routing> oblivious_paths(const std::shared_ptr<const Routing>& routing) {
  return chooses_freely(*routing) ? rerouted(routing, make_minimal_routing) : routing;
}

Performance ideal_performance(const std::shared_ptr<const Routing>& routing, Demand& demand,
                              const PacketTiming& timing, bool deflect) {
  const Wiring wiring(routing->topology());
  const CarriedDemand carried = carry(*oblivious_paths(routing), wiring, demand, timing);
  Performance performance{carried.zero_load_latency, throughput_of_loads(routing->topology(), wiring, demand,
                                                                         carried.link_flits, timing)};
  performance.oblivious_ideal = performance.throughput.ideal;
  if (deflect || chooses_freely(*routing)) {
    performance.throughput =
        throughput_of_any_routing(routing->topology(), wiring, demand, carried.link_flits, timing);
  } else {
    performance.link_flits = carried.link_flits;
  }
  return performance;
}

}  // namespace flitwave
