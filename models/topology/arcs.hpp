// A topology's links as a directed graph, with its distances and components.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

/// A run of parallel links with one delay, on adjacent ports.
struct Arc {
  RouterId from;
  RouterId to;
  Delay delay;
  Port port;
  std::uint16_t links;
};

class Arcs {
 public:
  explicit Arcs(const Topology& topology);

  RouterId routers() const { return static_cast<RouterId>(first_out_.size() - 1); }
  std::span<const Arc> all() const { return arcs_; }

  /// A router's arcs, in the order of their ports.
  std::span<const Arc> out_of(RouterId router) const {
    return {arcs_.data() + first_out_[router], arcs_.data() + first_out_[router + 1]};
  }

  /// The routers with an arc to this one.
  std::span<const RouterId> feeders_of(RouterId router) const {
    return {feeders_.data() + first_in_[router], feeders_.data() + first_in_[router + 1]};
  }

  bool leads(RouterId from, RouterId to) const;

  /// Whether every arc has one that leads back.
  bool two_way() const;

 private:
  std::vector<Arc> arcs_;
  std::vector<RouterId> feeders_;
  std::vector<std::uint32_t> first_out_;
  std::vector<std::uint32_t> first_in_;
};

/// The fewest hops from every router to one target.
struct Distances {
  static constexpr std::uint32_t kNoPath = ~std::uint32_t{0};

  Distances(const Arcs& arcs, RouterId target);

  unsigned farthest() const { return hops[nearest_first.back()]; }

  std::vector<std::uint32_t> hops;
  std::vector<RouterId> nearest_first;  // the routers that have a path, starting with the target
};

/// The strongly connected components, with each one's routers in two orders.
struct Components {
  explicit Components(const Arcs& arcs);

  /// Each has an entry per router. The orders are breadth first, so within a component some path leads to the
  /// root through ever lower `inward` numbers, and from it through ever higher `outward` ones.
  std::vector<RouterId> root;
  std::vector<RouterId> inward;
  std::vector<RouterId> outward;
};

}  // namespace flitwave
