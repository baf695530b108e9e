// Every way to one target under an oblivious routing. Packets from different sources merge, so the
// graph grows with the fabric rather than with the number of paths. A node is a router, or, where the hops on
// offer depend on how a packet arrived, a link and a VC class. Parallel links count as their first.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "flitwave/models/analysis/route_lister.hpp"

namespace flitwave {

class RouteGraph {
 public:
  using Index = std::uint32_t;

  struct Step {
    Index to;
    Channel channel;
    Delay delay;
    std::uint16_t links;
    double chance;  // of this step, if the route and then the class are drawn at random
  };

  RouteGraph(const Routing& routing, const Wiring& wiring);

  /// Replaces the graph. The routers at which the leg starts, all different, become the first nodes. Those
  /// that are cut off from the target lead nowhere.
  void explore(RouterId target, std::span<const RouterId> starts, Leg leg);

  std::size_t work() const { return list_routes_.work(); }

  /// The steps that lead on from a node; none at the target.
  std::span<const Step> steps_from(Index node) const {
    return {steps_.data() + first_step_[node], steps_.data() + first_step_[node + 1]};
  }

  /// The nodes, each before all that it leads to.
  std::vector<Index> in_order() const;

 private:
  struct Node {
    Address at;  // the router and its input port
    VcClass vc_class = kNoClass;
    std::size_t key = 0;
  };

  void add_steps(Node node, RouterId target, Leg leg);  // by value: reaching a new node may move the others
  Index reach(const Node& node);

  const Wiring& wiring_;
  RouteLister list_routes_;
  bool by_arrival_;
  unsigned classes_;
  std::vector<Index> numbers_;  // by key: the index + 1 of a node that has been reached
  std::vector<Node> nodes_;
  std::vector<Index> first_step_;
  std::vector<Step> steps_;
};

}  // namespace flitwave
