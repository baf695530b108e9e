// `minimal_adaptive` with `selection: dimension_order`, which is how BookSim's min_adapt behaves. That lists
// every nearer hop, but in a set that keeps only the first of equal priority, so it never adapts.
//
// What remains is dimension order on a mesh, in which a packet that is given the escape VC keeps to it.
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/required_topology.hpp"
#include "flitwave/models/topology/mesh.hpp"

namespace flitwave {
namespace {

class InOrderEscape final : public Routing {
 public:
  InOrderEscape(const std::shared_ptr<const Topology>& topology, const RoutingParams& params)
      : Routing(topology, params, {.vc_classes = 2, .narrow_classes = 1}),
        mesh_(required_topology<Mesh>(*topology, "selection: dimension_order", "a mesh")) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    constexpr VcClass kEscape = 0;
    routes.push_back({mesh_.minimal_hop(hop_query(query, kNoClass), 0),
                      query.vc_class == kEscape ? bit(kEscape) : bit_range(0, 2)});
  }

 private:
  const Mesh& mesh_;
};

}  // namespace

std::unique_ptr<Routing> make_in_order_escape_routing(const std::shared_ptr<const Topology>& topology,
                                                      const RoutingParams& params) {
  return std::make_unique<InOrderEscape>(topology, params);
}

}  // namespace flitwave
