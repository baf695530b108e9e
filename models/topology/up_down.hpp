// A Graph routed in fewer lanes than its shortest paths need, by the up*/down* rule.
//
// Routers are ordered breadth first from a root. Within a lane a packet goes up that order and then down, and
// never up again. Every pair has such a path, by way of the root if need be; the shortest is taken. Where
// links are one-way, that may need two lanes: the last is ordered by distance from the root, and the others
// by distance to it. No cycle includes a link between strongly connected components, so those are
// unrestricted.
#pragma once

#include "flitwave/models/topology/graph.hpp"

namespace flitwave {

class UpDown final : public WiredTopology {
 public:
  /// Uses up to `most_lanes` lanes, and at most four. One-way links need two, even if `most_lanes` is 1.
  UpDown(std::shared_ptr<const Graph> graph, unsigned most_lanes, double spare_bytes = kAnyBytes);

  std::string description() const override { return graph_->description(); }
  unsigned diameter() const override { return graph_->diameter(); }
  unsigned longest_leg() const override { return longest_leg_; }
  VcClass lanes() const override { return lanes_; }
  PathTraits path_traits() const override;
  bool reaches(RouterId from, RouterId to) const override { return graph_->reaches(from, to); }
  std::span<const RouterId> intermediates(RouterId source) const override {
    return graph_->intermediates(source);
  }

  /// The share of legs that are longer than the shortest path.
  double share_stretched() const { return stretched_ / std::max(legs_, 1.0); }

 private:
  /// 2 * lane, plus 1 once the packet has gone down in that lane.
  using Phase = unsigned;

  Phase phases() const { return 2U * lanes_; }
  Phase phase_after(RouterId from, RouterId to, unsigned lane) const;
  bool crosses(RouterId from, RouterId to) const { return components_.root[from] != components_.root[to]; }
  std::size_t cell(RouterId router, Phase phase, RouterId target) const {
    return (graph_->place_of(target) * routers() + router) * phases() + phase;
  }

  VcClass count_lanes(unsigned most) const;
  void tabulate(RouterId target);
  void list_exits(const HopQuery& query, Exits& exits) const override;

  std::shared_ptr<const Graph> graph_;
  Components components_;
  VcClass lanes_;
  std::vector<std::vector<RouterId>> feeder_at_;  // per router and input
  std::vector<std::uint16_t> hops_;
  unsigned longest_leg_ = 0;
  double legs_ = 0;
  double stretched_ = 0;
};

}  // namespace flitwave
