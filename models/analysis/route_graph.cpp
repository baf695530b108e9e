#include "flitwave/models/analysis/route_graph.hpp"

#include <stdexcept>

#include "flitwave/models/core/bits.hpp"

namespace flitwave {

RouteGraph::RouteGraph(const Routing& routing, const Wiring& wiring)
    : routing_(routing),
      wiring_(wiring),
      indices_(std::size_t{wiring.channels()} * routing.traits().vc_classes) {}

std::vector<RouteGraph::Node> RouteGraph::from_sources(Leg leg) const {
  std::vector<Node> entries;
  entries.reserve(wiring_.sources.size());
  for (const Address input : wiring_.sources) entries.push_back({.at = input, .leg = leg});
  return entries;
}

void RouteGraph::explore(RouterId target, std::span<const Node> entries) {
  for (const Node& node : nodes_) {
    if (node.channel != kNoChannel) index_of(node.channel, node.vc_class) = 0;
  }
  nodes_.assign(entries.begin(), entries.end());
  steps_.clear();
  first_step_.assign(1, 0);
  const Topology& topology = routing_.topology();
  const bool severed = topology.path_traits().severed;
  while (first_step_.size() <= nodes_.size()) {
    const Node& next = nodes_[first_step_.size() - 1];
    if (next.at.router != target && (!severed || topology.reaches(next.at.router, target)))
      add_steps(next, target);
    first_step_.push_back(static_cast<Index>(steps_.size()));
  }
}

std::vector<std::uint32_t> RouteGraph::explore_outbound(RouterId intermediate) {
  std::vector<std::uint32_t> sources = wiring_.sources_by_way_of(intermediate);
  std::vector<Node> entries;
  entries.reserve(sources.size());
  for (const std::uint32_t source : sources)
    entries.push_back({.at = wiring_.sources[source], .leg = Leg::outbound});
  explore(intermediate, entries);
  return sources;
}

void RouteGraph::add_steps(Node node, RouterId target) {
  routes_.clear();
  routing_.list_routes({node.at.router, target, node.at.port, node.vc_class, node.leg}, routes_);
  if (routes_.empty()) throw std::logic_error("the routing algorithm listed no route");
  const Leg leg = node.leg == Leg::outbound ? Leg::outbound : Leg::direct;
  const Channel first_channel = wiring_.first_channel[node.at.router];
  for (const Route& route : routes_) {
    if (highest_bit(route.classes) >= routing_.traits().vc_classes)
      throw std::logic_error("the routing algorithm listed a route outside its VC classes");
    const Hop& hop = route.hop;
    const Channel channel = first_channel + hop.port;
    if (channel >= wiring_.first_channel[node.at.router + 1] || wiring_.far_end[channel].router == kNoRouter)
      throw std::logic_error("the routing algorithm listed a port that leads to no router");
    std::uint32_t one_in = 0;
    for_each_bit(route.classes, [&](unsigned) { one_in += routes_.size(); });
    for_each_bit(route.classes, [&](unsigned vc_class) {
      const Index to = reach(channel, static_cast<VcClass>(vc_class), leg);
      steps_.emplace_back() = {to, channel, hop.delay, hop.port, hop.links, one_in};
    });
  }
}

RouteGraph::Index RouteGraph::reach(Channel channel, VcClass vc_class, Leg leg) {
  Index& index = index_of(channel, vc_class);
  if (index == 0) {
    index = static_cast<Index>(nodes_.size());
    nodes_.emplace_back() = {wiring_.far_end[channel], vc_class, leg, channel};
  }
  return index;
}

std::vector<RouteGraph::Index> RouteGraph::in_order() const {
  std::vector<Index> waiting_for(nodes_.size());
  for (const Step& step : steps_) ++waiting_for[step.to];
  std::vector<Index> order;
  order.reserve(nodes_.size());
  for (Index node = 0; node < nodes_.size(); ++node) {
    if (waiting_for[node] == 0) order.push_back(node);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const Step& step : steps_from(order[done])) {
      if (--waiting_for[step.to] == 0) order.push_back(step.to);
    }
  }
  if (order.size() < nodes_.size()) throw std::logic_error("the routing algorithm leads round a loop");
  return order;
}

}  // namespace flitwave
