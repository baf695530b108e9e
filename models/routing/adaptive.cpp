// The routings that may take any nearer hop, because an escape VC keeps them free of deadlock.
//
// `minimal_adaptive` takes only those hops. `adaptive` may also make a few detours, each a hop sideways or a
// leg by way of an intermediate. Its classes after the escape lanes all have the same VCs, and count the
// detours so far.
#include <algorithm>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/routing/algorithms.hpp"

namespace flitwave {
namespace {

class Adaptive final : public Routing {
 public:
  Adaptive(const std::shared_ptr<const Topology>& topology, const RoutingParams& params, Selection selection,
           unsigned detours)
      : Routing(topology, params,
                {.vc_classes = static_cast<VcClass>(topology->lanes() + 1 + detours),
                 .intermediates = detours > 0 ? Intermediates::when_lighter : Intermediates::never,
                 .adaptive_hops = true,
                 .escape_classes = topology->lanes(),
                 .selection = selection}) {
    if (traits().vc_classes <= kMaxVcs) return;
    throw ParameterError("algorithm",
                         "the " + topology->description() + " leaves no VCs beside its escape lanes");
  }

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const VcClass vc_class = adaptive_class(query.vc_class);
    const std::size_t first = routes.size();
    topology().list_nearer_hops(hop_query(query, kNoClass), routes);
    for (Route& route : std::span(routes).subspan(first)) route.classes = bit(vc_class);
    if (vc_class + 1 < traits().vc_classes) list_sideways(query, bit(vc_class + 1), routes);
  }

  void offer_intermediates(RouterId here, RouterId destination, Random& random,
                           std::vector<RouterId>& offers) const override {
    for (unsigned drawn = 0; drawn < params().candidate_count; ++drawn) {
      const RouterId offer = draw_intermediate(here, random);
      if (topology().reaches(here, offer) && topology().reaches(offer, destination)) offers.push_back(offer);
    }
  }

 private:
  /// Appends the hops to neighbours that are as far from the target as this router is.
  void list_sideways(const RouteQuery& query, ClassMask classes, std::vector<Route>& routes) const {
    const unsigned distance = shortest(query.here, query.target).hops;
    const Wire back = topology().output({query.here, query.input});
    for (Port port = 0; port < topology().ports(query.here); ++port) {
      const Wire wire = topology().output({query.here, port});
      const RouterId next = wire.to.router;
      if (!wire.to_router() || (back.to_router() && next == back.to.router)) continue;
      if (topology().reaches(next, query.target) && shortest(next, query.target).hops == distance)
        routes.push_back({{next, wire.delay, port}, classes, true});
    }
  }
};

/// In an indirect network, such as a fat tree, the shortest paths already pass every possible intermediate.
bool has_room_to_detour(const Topology& topology) {
  if (topology.path_traits().one_pass) return false;
  return std::ranges::any_of(id_range(0, topology.terminals()), [&](TerminalId terminal) {
    const RouterId router = topology.injection(terminal).router;
    const std::span<const RouterId> pool = topology.intermediates(router);
    return pool.empty() || (pool.size() > 1 && std::ranges::binary_search(pool, router));
  });
}

}  // namespace

std::unique_ptr<Routing> make_adaptive_routing(const std::shared_ptr<const Topology>& topology,
                                               const RoutingParams& params) {
  constexpr unsigned kDetours = 3;
  return std::make_unique<Adaptive>(topology, params, Selection::by_lasting_congestion,
                                    has_room_to_detour(*topology) ? kDetours : 0);
}

std::unique_ptr<Routing> make_minimal_adaptive_routing(const std::shared_ptr<const Topology>& topology,
                                                       const RoutingParams& params) {
  if (params.selection == Selection::dimension_order) return make_in_order_escape_routing(topology, params);
  return std::make_unique<Adaptive>(topology, params, Selection::by_weight, 0);
}

}  // namespace flitwave
