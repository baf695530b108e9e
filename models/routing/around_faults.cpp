// DimWAR and OmniWAR on a HyperX with faults.
//
// Faults break dimension order, so both algorithms go one class up with each hop. A minimal hop is one that
// the table shows to be nearer to the target. A detour is no farther, and moves along an unaligned dimension
// while the classes left cover the hops left. DimWAR keeps to the dimension of the table's first hop, and
// never detours straight after a hop in the same one.

#include "flitwave/models/routing/per_hop.hpp"
#include "flitwave/models/topology/graph.hpp"

namespace flitwave {
namespace {

class AroundFaults final : public Routing {
 public:
  AroundFaults(const std::shared_ptr<const Topology>& topology, const RoutingParams& params,
               const HyperX& healthy, unsigned detours, bool in_order)
      : Routing(topology, params, {.vc_classes = class_per_hop(*topology, detours), .adaptive_hops = true}),
        graph_(dynamic_cast<const Graph&>(*topology)),
        hyperx_(healthy),
        in_order_(in_order) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const bool starting = query.vc_class == kNoClass;
    const unsigned vc_class = starting ? 0 : query.vc_class + 1;
    const unsigned hops = graph_.hops(query.here, query.target);
    const Grid::Dimension* const only =
        in_order_ ? &hyperx_.dimension_of(graph_.minimal_hop(hop_query(query, kNoClass), 0).port) : nullptr;
    const bool may_detour =
        vc_class + hops < traits().vc_classes && (starting || only != &hyperx_.dimension_of(query.input));
    for (const Arc& arc : graph_.arcs().out_of(query.here)) {
      const Grid::Dimension& dimension = hyperx_.dimension_of(arc.port);
      if (in_order_ && &dimension != only) continue;
      const unsigned left = graph_.hops(arc.to, query.target);
      const bool unaligned =
          hyperx_.coordinate(query.here, dimension) != hyperx_.coordinate(query.target, dimension);
      if (left < hops || (left == hops && may_detour && unaligned))
        routes.push_back({{arc.to, arc.delay, arc.port, arc.links}, bit(vc_class), left == hops});
    }
  }

 private:
  const Graph& graph_;
  const HyperX& hyperx_;
  bool in_order_;
};

}  // namespace

std::unique_ptr<Routing> route_around_faults(const std::shared_ptr<const Topology>& topology,
                                             const RoutingParams& params, bool in_order) {
  const auto* graph = dynamic_cast<const Graph*>(topology.get());
  const auto* healthy = graph == nullptr ? nullptr : dynamic_cast<const HyperX*>(graph->healthy());
  if (healthy == nullptr) return nullptr;
  const auto has_room_to_detour = [](const Grid::Dimension& each) { return each.size > 2; };
  const unsigned detours =
      in_order ? std::ranges::count_if(healthy->dimensions(), has_room_to_detour) : params.detour_budget;
  return std::make_unique<AroundFaults>(topology, params, *healthy, detours, in_order);
}

}  // namespace flitwave
