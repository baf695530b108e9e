// The routing of the custom_routing example as a plug-in, for any mesh of two dimensions.
#include "flitwave/hw/plugin/plugin.hpp"

using namespace flitwave;

/// Goes along x or y, whichever is less congested. Unless `any_turn` is set, it never turns to the west.
class WestFirst : public Routing {
 public:
  WestFirst(const std::shared_ptr<const Mesh>& mesh, const RoutingParams& params, bool any_turn)
      : Routing(mesh, params, {.vc_classes = 1, .adaptive_hops = true}), mesh_(*mesh), any_turn_(any_turn) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const Hop x_first = mesh_.minimal_hop({query.here, query.target, DimensionOrder::low_first}, 0);
    const Hop y_first = mesh_.minimal_hop({query.here, query.target, DimensionOrder::high_first}, 0);
    const bool must_go_west = !any_turn_ && x_of(query.target) < x_of(query.here);
    routes.push_back({.hop = x_first, .classes = 0b1});
    if (y_first.port != x_first.port && !must_go_west) routes.push_back({.hop = y_first, .classes = 0b1});
  }

 private:
  unsigned x_of(RouterId router) const { return mesh_.coordinate(router, mesh_.dimensions()[0]); }

  const Mesh& mesh_;
  bool any_turn_;
};

std::unique_ptr<Routing> make_west_first(const std::shared_ptr<const Topology>& topology,
                                         const RoutingParams& params, const PluginSettings& settings) {
  const auto mesh = std::dynamic_pointer_cast<const Mesh>(topology);
  if (!mesh || mesh->dimensions().size() != 2)
    throw ParameterError("algorithm", "it needs a mesh of two dimensions");
  return std::make_unique<WestFirst>(mesh, params, settings.flag("any_turn"));
}

FLITWAVE_PLUGIN(plugin) { plugin.add_routing("west_first", make_west_first, {flag_key("any_turn", false)}); }
