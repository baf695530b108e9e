// The plainest UGAL for a dragonfly, which BookSim also has. One random router is on offer, only if both it
// and the destination are outside the source's group, and a detour counts as twice as long as the minimal
// path.
//
// Minimal packets keep to the upper half of the two-phase classes, and those within one group to the last.
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/required_topology.hpp"
#include "flitwave/models/routing/two_phase.hpp"
#include "flitwave/models/topology/dragonfly.hpp"

namespace flitwave {
namespace {

class DragonflyUgal final : public TwoPhaseRouting {
 public:
  DragonflyUgal(const std::shared_ptr<const Topology>& topology, const RoutingParams& params,
                const Dragonfly& dragonfly)
      : TwoPhaseRouting(topology, params, Intermediates::when_lighter, {.doubles_detours = true}),
        dragonfly_(dragonfly) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const std::size_t first = routes.size();
    TwoPhaseRouting::list_routes(query, routes);
    if (query.vc_class != kNoClass || query.leg != Leg::direct) return;
    const unsigned classes = traits().vc_classes;
    const bool stays = dragonfly_.group_of(query.here) == dragonfly_.group_of(query.target);
    for (Route& route : std::span(routes).subspan(first))
      route.classes = stays ? bit(classes - 1) : route.classes & bit_range(classes / 2, classes);
  }

  void offer_intermediates(RouterId here, RouterId destination, Random& random,
                           std::vector<RouterId>& offers) const override {
    const RouterId offer = draw_intermediate(here, random);
    const unsigned group = dragonfly_.group_of(here);
    if (dragonfly_.group_of(offer) != group && dragonfly_.group_of(destination) != group)
      offers.push_back(offer);
  }

 private:
  const Dragonfly& dragonfly_;
};

}  // namespace

std::unique_ptr<Routing> make_dragonfly_ugal_routing(const std::shared_ptr<const Topology>& topology,
                                                     const RoutingParams& params) {
  return std::make_unique<DragonflyUgal>(
      topology, params, required_topology<Dragonfly>(*topology, "dragonfly_ugal", "a dragonfly"));
}

}  // namespace flitwave
