// ROMM: a packet crosses a mesh by way of a router drawn uniformly from the box between its two ends. It goes
// there in dimension order in class 0, and on from there in dimension order in class 1.
//
// The draw is made hop by hop. The intermediates that are still possible form a box again, so each route gets
// a lot for every one of them that it leads to. The paths and their chances are those of one draw at the
// source, but the header needs no intermediate, and the analysis need not visit every source and intermediate
// in pairs.
#include <algorithm>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/required_topology.hpp"
#include "flitwave/models/topology/mesh.hpp"

namespace flitwave {
namespace {

class Romm final : public Routing {
 public:
  Romm(const std::shared_ptr<const Topology>& topology, const RoutingParams& params)
      : Routing(topology, params, {.vc_classes = 2, .by_arrival = true}),
        mesh_(required_topology<Mesh>(*topology, "romm", "a mesh")) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    constexpr VcClass kOutbound = 0;
    constexpr VcClass kOnward = 1;
    routes.push_back({mesh_.minimal_hop(hop_query(query, kNoClass), 0), bit(kOnward)});
    if (query.vc_class == kOnward) return;

    // From the last dimension in order back to that of arrival. Those before it are settled.
    const std::span<const Grid::Dimension> all = mesh_.dimensions();
    std::uint32_t box = 1;  // the possible intermediates that differ from here only in later dimensions
    for (std::size_t step = 0; step < all.size(); ++step) {
      const Grid::Dimension& dimension =
          all[params().order == DimensionOrder::high_first ? step : all.size() - 1 - step];
      const std::uint32_t from = mesh_.coordinate(query.here, dimension);
      const std::uint32_t to = mesh_.coordinate(query.target, dimension);
      const std::uint32_t distance = std::max(from, to) - std::min(from, to);
      if (distance > 0) {
        const Hop hop = mesh_.minimal_hop({query.here, mesh_.moved(query.here, dimension, to)}, 0);
        routes.push_back({.hop = hop, .classes = bit(kOutbound), .lots = distance * box});
      }
      if (query.vc_class == kOutbound && &dimension == &mesh_.dimension_of(query.input)) return;
      box *= distance + 1;
    }
  }

 private:
  const Mesh& mesh_;
};

}  // namespace

std::unique_ptr<Routing> make_romm_routing(const std::shared_ptr<const Topology>& topology,
                                           const RoutingParams& params) {
  return std::make_unique<Romm>(topology, params);
}

}  // namespace flitwave
