// DimWAR: dimension order, with at most one detour in each dimension.
//
// Minimal hops use class 0 and detours class 1. Within a dimension a packet waits only from class 1 for class
// 0, and otherwise only for a later dimension, so two classes rule out deadlock.
#include "flitwave/models/routing/per_hop.hpp"

namespace flitwave {
namespace {

class DimWar final : public PerHopRouting {
 public:
  DimWar(const std::shared_ptr<const Topology>& topology, const RoutingParams& params)
      : PerHopRouting(topology, params, 2) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    constexpr VcClass kMinimal = 0;
    constexpr VcClass kDetour = 1;
    const Grid::Dimension& dimension = hyperx().first_difference(query.here, query.target, params().order);
    add_minimal(query, dimension, kMinimal, routes);
    if (query.vc_class != kDetour) add_detours(query, dimension, kDetour, routes);
  }
};

}  // namespace

std::unique_ptr<Routing> make_dimwar_routing(const std::shared_ptr<const Topology>& topology,
                                             const RoutingParams& params) {
  if (auto faulty = route_around_faults(topology, params, /*in_order=*/true)) return faulty;
  return std::make_unique<DimWar>(topology, params);
}

}  // namespace flitwave
