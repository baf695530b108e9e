// Minimal routing: the topology's own shortest paths, with a VC class for each of its lanes.

#include "flitwave/models/routing/algorithms.hpp"

namespace flitwave {
namespace {

class Minimal final : public Routing {
 public:
  Minimal(const std::shared_ptr<const Topology>& topology, const RoutingParams& params)
      : Routing(topology, params,
                {.vc_classes = topology->lanes(),
                 .adaptive_hops = topology->path_traits().by_room,
                 .minimal = true}) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    topology().list_minimal_routes(hop_query(query, query.vc_class), routes);
  }
};

}  // namespace

std::unique_ptr<Routing> make_minimal_routing(const std::shared_ptr<const Topology>& topology,
                                              const RoutingParams& params) {
  return std::make_unique<Minimal>(topology, params);
}

}  // namespace flitwave
