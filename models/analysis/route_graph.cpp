#include "flitwave/models/analysis/route_graph.hpp"

#include <stdexcept>

#include "flitwave/models/topology/graph_search.hpp"

namespace flitwave {

RouteGraph::RouteGraph(const Routing& routing, const Wiring& wiring)
    : wiring_(wiring),
      list_routes_(routing, wiring),
      by_arrival_(routing.topology().path_traits().by_arrival || routing.traits().by_arrival),
      classes_(routing.traits().vc_classes),
      numbers_(wiring.routers() + (by_arrival_ ? std::size_t{wiring.channels()} * classes_ : 0)) {}

void RouteGraph::explore(RouterId target, std::span<const RouterId> starts, Leg leg) {
  for (const Node& node : nodes_) numbers_[node.key] = 0;
  nodes_.clear();
  for (const RouterId start : starts) reach({.at = {start, 0}, .key = start});
  steps_.clear();
  first_step_.assign(1, 0);
  while (first_step_.size() <= nodes_.size()) {
    const Node& next = nodes_[first_step_.size() - 1];
    add_steps(next, target, leg == Leg::turning && next.vc_class != kNoClass ? Leg::direct : leg);
    first_step_.push_back(static_cast<Index>(steps_.size()));
  }
}

void RouteGraph::add_steps(Node node, RouterId target, Leg leg) {
  const std::span<const Route> routes =
      list_routes_({node.at.router, target, node.at.port, node.vc_class, leg});
  const double lots = total_lots(routes);
  for (const Route& route : routes) {
    const Channel channel = wiring_.channel({node.at.router, route.hop.port});
    const Address next = wiring_.far_end[channel];
    const auto add = [&](const Node& to, unsigned classes) {
      steps_.push_back({reach(to), channel, route.hop.delay, route.hop.links, route.lots / (lots * classes)});
    };
    if (!by_arrival_) {
      add({.at = next, .key = next.router}, 1);
      continue;
    }
    for_each_bit(route.classes, [&](unsigned vc_class) {
      add({next, static_cast<VcClass>(vc_class),
           wiring_.routers() + std::size_t{channel} * classes_ + vc_class},
          std::popcount(route.classes));
    });
  }
}

RouteGraph::Index RouteGraph::reach(const Node& node) {
  Index& number = numbers_[node.key];
  if (number == 0) {
    nodes_.push_back(node);
    number = static_cast<Index>(nodes_.size());
  }
  return number - 1;
}

std::vector<RouteGraph::Index> RouteGraph::in_order() const {
  std::vector<Index> order =
      topological_order(static_cast<Index>(nodes_.size()), [&](Index node, auto visit) {
        for (const Step& step : steps_from(node)) visit(step.to);
      });
  if (order.size() < nodes_.size()) throw std::logic_error("the routing algorithm leads round a loop");
  return order;
}

}  // namespace flitwave
