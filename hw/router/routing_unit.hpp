// The routing unit: gives a head an output port and the output VCs that it may use.
//
// It is destination-only: it sees the header, the port and VC class of arrival, its own address and its own
// outputs' congestion. The decision is made once, in the first cycle of the route stage.
#pragma once

#include "flitwave/hw/link/check.hpp"
#include "flitwave/models/routing/route_selector.hpp"
#include "flitwave/models/routing/vc_map.hpp"

namespace flitwave {

struct RouteResult {
  Decision decision;
  VcMask allowed = 0;
};

class RoutingUnit {
 public:
  RoutingUnit(RouterId router, std::uint64_t seed, RouteSelector& selector, const VcMap& vc_map)
      : selector_(selector),
        vc_map_(vc_map),
        router_(router),
        random_(seed, Purpose::routing, router),
        seed_(seed) {}

  /// `last_classes` are those allowed on the packet's latest hop, none if it comes from a terminal. They tell
  /// its class where too few VCs make classes share one.
  RouteResult route(Header& header, ClassMask last_classes, Port input, Vc vc, Congestion& congestion) {
    if (selector_.has_one_path()) return with_vcs(selector_.only_hop(header.destination, router_), input, vc);
    const ClassMask arrived_in = last_classes & vc_map_.classes_of(vc);
    const VcClass vc_class = arrived_in == 0 ? kNoClass : static_cast<VcClass>(lowest_bit(arrived_in));
    return with_vcs(selector_.select_among_routes(header, {router_, input}, vc_class, congestion, random_),
                    input, vc);
  }

  void reset() { random_ = Random(seed_, Purpose::routing, router_); }

 private:
  RouteResult with_vcs(Decision decision, Port input, Vc vc) const {
    const VcSet set = vc_map_.set_of(vc);
    if (decision.ejects()) return {decision, vc_map_.vcs_of(set)};
    require(vc_map_.has_classes(decision.classes), Check::route_exists, input);
    return {decision, vc_map_.vcs_of(set, decision.classes)};
  }

  RouteSelector& selector_;
  const VcMap& vc_map_;
  RouterId router_;
  Random random_;
  std::uint64_t seed_;
};

}  // namespace flitwave
