// Every way to one target that a routing lists. A node is all that the routing sees of a packet, so packets
// from different sources merge, and the graph grows with the fabric rather than with the number of paths.
// A group of parallel links stands as its first.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "flitwave/models/analysis/wiring.hpp"
#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

class RouteGraph {
 public:
  using Index = std::uint32_t;

  struct Node {
    Address at;  // the router and its input port
    VcClass vc_class = kNoClass;
    Leg leg = Leg::direct;
    Channel channel = kNoChannel;  // of arrival; none for an entry
  };

  /// One route, taken in one of its classes.
  struct Step {
    Index to;
    Channel channel;
    Delay delay;
    Port port;
    std::uint16_t links;
    std::uint32_t one_in;

    /// If the route, and then the class, is drawn at random.
    double chance() const { return 1.0 / one_in; }
  };

  RouteGraph(const Routing& routing, const Wiring& wiring);

  /// An entry for each of Wiring::sources.
  std::vector<Node> from_sources(Leg leg) const;

  /// Replaces the graph. The entries become the first nodes; either all or none of them are outbound. Those
  /// that are cut off from the target lead nowhere.
  void explore(RouterId target, std::span<const Node> entries);

  /// The same for the outbound legs to an intermediate. Returns Wiring::sources_by_way_of, which are the
  /// entries.
  std::vector<std::uint32_t> explore_outbound(RouterId intermediate);

  std::span<const Node> nodes() const { return nodes_; }
  std::size_t steps() const { return steps_.size(); }

  /// None at the target.
  std::span<const Step> steps_from(Index node) const {
    return {steps_.data() + first_step_[node], steps_.data() + first_step_[node + 1]};
  }

  /// The nodes, each before all that it leads to.
  std::vector<Index> in_order() const;

 private:
  void add_steps(Node node, RouterId target);  // by value: reaching a new node may move the others
  Index reach(Channel channel, VcClass vc_class, Leg leg);
  Index& index_of(Channel channel, VcClass vc_class) {
    return indices_[std::size_t{channel} * routing_.traits().vc_classes + vc_class];
  }

  const Routing& routing_;
  const Wiring& wiring_;
  std::vector<Index> indices_;  // 0 until reached, which only an entry's index can be
  std::vector<Node> nodes_;
  std::vector<Index> first_step_;
  std::vector<Step> steps_;
  std::vector<Route> routes_;
};

}  // namespace flitwave
