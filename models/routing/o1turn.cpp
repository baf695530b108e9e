// O1TURN: each packet crosses a mesh in dimension order or in the reverse order. Its source router chooses.
//
// Each order keeps to a class of its own. There it is plain dimension-order routing, which cannot deadlock.
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/required_topology.hpp"
#include "flitwave/models/topology/mesh.hpp"

namespace flitwave {
namespace {

class O1Turn final : public Routing {
 public:
  O1Turn(const std::shared_ptr<const Topology>& topology, const RoutingParams& params, bool by_weight)
      : Routing(topology, params, {.vc_classes = 2, .adaptive_hops = by_weight, .by_arrival = true}),
        mesh_(required_topology<Mesh>(*topology, by_weight ? "adaptive_o1turn" : "o1turn", "a mesh")) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    for (const auto& [name, order] : kDimensionOrders) {
      const VcClass vc_class = order == params().order ? 0 : 1;
      if (query.vc_class == kNoClass || query.vc_class == vc_class)
        routes.push_back({mesh_.minimal_hop({query.here, query.target, order}, 0), bit(vc_class)});
    }
  }

 private:
  const Mesh& mesh_;
};

}  // namespace

std::unique_ptr<Routing> make_o1turn_routing(const std::shared_ptr<const Topology>& topology,
                                             const RoutingParams& params) {
  return std::make_unique<O1Turn>(topology, params, /*by_weight=*/false);
}

std::unique_ptr<Routing> make_adaptive_o1turn_routing(const std::shared_ptr<const Topology>& topology,
                                                      const RoutingParams& params) {
  return std::make_unique<O1Turn>(topology, params, /*by_weight=*/true);
}

}  // namespace flitwave
