// A topology's links as a directed graph, and distances in it.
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

  /// In order of port.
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
  std::vector<RouterId> nearest_first;  // the routers that have a path, from the target on
};

}  // namespace flitwave
