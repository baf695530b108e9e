// OmniWAR: a hop in any unaligned dimension, with a budget of detours for the whole path.
//
// Each hop is one class up, which rules out deadlock. On a hypercube no dimension has room for a detour, so
// it is minimal adaptive routing.
#include <algorithm>

#include "flitwave/models/routing/per_hop.hpp"
#include "flitwave/models/topology/graph.hpp"

namespace flitwave {
namespace {

class OmniWar final : public PerHopRouting {
 public:
  OmniWar(const std::shared_ptr<const Topology>& topology, const RoutingParams& params)
      : PerHopRouting(topology, params, class_per_hop(*topology, params.detour_budget)) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const auto vc_class = static_cast<VcClass>(query.vc_class == kNoClass ? 0 : query.vc_class + 1);
    const auto unaligned = [&](const Grid::Dimension& dimension) {
      return hyperx().coordinate(query.here, dimension) != hyperx().coordinate(query.target, dimension);
    };
    const bool may_detour =
        vc_class + std::ranges::count_if(hyperx().dimensions(), unaligned) < traits().vc_classes;
    for (const Grid::Dimension& dimension : hyperx().dimensions()) {
      if (!unaligned(dimension)) continue;
      add_minimal(query, dimension, vc_class, routes);
      if (may_detour) add_detours(query, dimension, vc_class, routes);
    }
  }
};

}  // namespace

/// To spread a flow evenly over a dimension of k routers, (k - 2) / k of its packets must detour there. The
/// budget is the sum of those shares, rounded up. More would only waste links, and leave each class fewer
/// VCs.
void fit_detour_budget(RoutingParams& params, const Topology& topology, unsigned vcs) {
  const auto* const graph = dynamic_cast<const Graph*>(&topology);
  const auto* const hyperx = dynamic_cast<const HyperX*>(graph != nullptr ? graph->healthy() : &topology);
  if (hyperx == nullptr || vcs <= topology.diameter()) return;
  const RouterId routers = hyperx->routers();
  unsigned detours = 0;  // of as many packets as there are routers
  for (const Grid::Dimension& each : hyperx->dimensions())
    detours += each.size > 2 ? routers / each.size * (each.size - 2) : 0;
  params.detour_budget = std::clamp((detours + routers - 1) / routers, 1U, vcs - topology.diameter());
}

std::unique_ptr<Routing> make_omniwar_routing(const std::shared_ptr<const Topology>& topology,
                                              const RoutingParams& params) {
  if (auto faulty = route_around_faults(topology, params, /*in_order=*/false)) return faulty;
  return std::make_unique<OmniWar>(topology, params);
}

}  // namespace flitwave
