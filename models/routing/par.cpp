// Progressive adaptive routing: UGAL on a dragonfly, with a second choice at the router that has the global
// link. The source cannot see that link's queue, and this router can.
//
// On 8 groups of 4 routers, with links of 4 and 40 cycles, that halves UGAL's latency under `next_group` at
// load 0.2. Under uniform traffic it saturates sooner, at 0.55 against 0.67.
//
// Classes 1 and up are those of two-phase routing. A minimal packet makes its first local hop in class 1. If
// it then detours, a second local hop in the same group takes class 0, from which it waits only for a global
// link or for the upper half. So no local link waits for another in its own class.
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/required_topology.hpp"
#include "flitwave/models/routing/two_phase.hpp"
#include "flitwave/models/topology/dragonfly.hpp"

namespace flitwave {
namespace {

class ProgressiveAdaptive final : public TwoPhaseRouting {
 public:
  ProgressiveAdaptive(const std::shared_ptr<const Topology>& topology, const RoutingParams& params,
                      const Dragonfly& dragonfly)
      : TwoPhaseRouting(topology, params, Intermediates::when_lighter, {.progressive = true}),
        dragonfly_(dragonfly) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const bool at_source = query.vc_class == kNoClass;
    RouteQuery two_phase = query;  // its classes are one lower than ours
    if (!at_source && query.vc_class != kSecondHop) --two_phase.vc_class;
    const std::size_t first = routes.size();
    TwoPhaseRouting::list_routes(two_phase, routes);
    for (Route& route : std::span(routes).subspan(first)) {
      route.classes <<= 1U;
      if ((route.classes & bit(kFirstHop)) == 0) continue;
      const bool local = same_group(query.here, route.hop.next);
      if (local && !at_source) {
        route.classes = bit(kSecondHop);
      } else if (local && query.leg == Leg::direct && !same_group(query.here, query.target)) {
        route.classes = bit(kFirstHop);
      } else {
        route.classes |= bit(kSecondHop);  // so that its VCs are not left idle
      }
    }
  }

  bool reconsiders(Address arrival, VcClass vc_class) const override {
    return vc_class == kFirstHop && same_group(arrival.router, dragonfly_.output(arrival).to.router);
  }

  /// Between two groups, only a detour through a third one avoids their global links.
  void offer_intermediates(RouterId here, RouterId destination, Random& random,
                           std::vector<RouterId>& offers) const override {
    for (unsigned drawn = 0; drawn < params().candidate_count; ++drawn) {
      const RouterId offer = draw_intermediate(here, random);
      if (same_group(here, offer) == same_group(offer, destination)) offers.push_back(offer);
    }
  }

 private:
  static constexpr VcClass kSecondHop = 0;
  static constexpr VcClass kFirstHop = 1;

  bool same_group(RouterId a, RouterId b) const { return dragonfly_.group_of(a) == dragonfly_.group_of(b); }

  const Dragonfly& dragonfly_;
};

}  // namespace

std::unique_ptr<Routing> make_par_routing(const std::shared_ptr<const Topology>& topology,
                                          const RoutingParams& params) {
  return std::make_unique<ProgressiveAdaptive>(topology, params,
                                               required_topology<Dragonfly>(*topology, "par", "a dragonfly"));
}

}  // namespace flitwave
