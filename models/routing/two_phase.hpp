// Routing by way of an intermediate router, as Valiant and UGAL do: two shortest paths, end to end.
//
// The outbound leg uses the lower half of the VC classes and the rest of the way the upper half. A packet
// with no intermediate may use either, moving up but never down. Each half is minimal routing, which is free
// of deadlock, and no packet waits from the upper half for the lower.
#pragma once

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

class TwoPhaseRouting : public Routing {
 public:
  /// Of `own`, only `progressive` and `doubles_detours` count. A progressive routing has one class more,
  /// which it must fit in among those that list_routes gives.
  TwoPhaseRouting(const std::shared_ptr<const Topology>& topology, const RoutingParams& params,
                  Intermediates intermediates, const RoutingTraits& own = {})
      : Routing(topology, params,
                {.vc_classes = static_cast<VcClass>(2 * topology->lanes() + (own.progressive ? 1 : 0)),
                 .intermediates = intermediates,
                 .adaptive_hops = topology->path_traits().by_room,
                 .progressive = own.progressive,
                 .doubles_detours = own.doubles_detours}),
        lanes_(topology->lanes()) {
    if (!topology->path_traits().one_pass) return;
    throw ParameterError("algorithm", "this routing needs a second pass, which the " +
                                          topology->description() + " does not offer");
  }

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const bool starting = query.vc_class == kNoClass || query.leg == Leg::turning;
    const bool arrived_upper = !starting && query.vc_class >= lanes_;
    const auto lane =
        static_cast<VcClass>(starting ? kNoClass : query.vc_class - (arrived_upper ? lanes_ : 0));
    const bool lower = query.leg != Leg::turning && !arrived_upper;
    const bool upper = query.leg != Leg::outbound;
    // Multiplying a mask of lanes by this copies them into each half that the packet may use.
    const ClassMask halves = (lower ? bit(0) : 0) | (upper ? bit(lanes_) : 0);
    const std::size_t first = routes.size();
    topology().list_minimal_routes(hop_query(query, lane), routes);
    for (Route& route : std::span(routes).subspan(first)) route.classes *= halves;
  }

 private:
  VcClass lanes_;
};

}  // namespace flitwave
