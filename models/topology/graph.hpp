// Any network, with its shortest paths in a table.
//
// Paths have the fewest hops, and of those the least delay. Where the network is what faults have left of a
// topology, they keep to that topology's own hops for as long as those are among the shortest.
//
// Every link has a rank, and the links of one rank all lead to higher ids or all to lower ones. A packet goes
// up a lane whenever it turns to a link of lower rank, so no lane holds a cycle. That takes a lane for every
// second hop at most. A packet with lanes to spare may go up early.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "flitwave/models/topology/arcs.hpp"
#include "flitwave/models/topology/requirements.hpp"
#include "flitwave/models/topology/wired.hpp"

namespace flitwave {

/// The most routers that a table can serve, if every router has terminals.
inline constexpr RouterId kMaxTabulatedRouters = 16'384;

/// What a network was before its faults.
struct Damage {
  std::shared_ptr<const Topology> healthy;
  DimensionOrder order = DimensionOrder::high_first;  // the order of the healthy topology's own hops
  std::vector<RouterId> dead_routers;
};

class Graph final : public WiredTopology {
 public:
  /// Throws ParameterError if the table would be too large, or take more than `spare_bytes`.
  Graph(Network network, std::string description, Damage damage = {}, double spare_bytes = kAnyBytes);

  std::string description() const override { return description_; }
  unsigned diameter() const override { return diameter_; }
  unsigned longest_leg() const override { return longest_leg_; }
  PathTraits path_traits() const override { return traits_; }
  bool reaches(RouterId from, RouterId to) const override;
  std::span<const RouterId> intermediates(RouterId source) const override;

  /// May exceed kMaxVcs, in which case only UpDown can route the graph.
  VcClass lanes() const override { return lanes_; }

  /// The topology before its faults, or null if it has none.
  const Topology* healthy() const { return damage_.healthy.get(); }
  const Arcs& arcs() const { return arcs_; }

  /// The routers that paths may end at, and a router's index in that list.
  std::span<const RouterId> targets() const { return targets_; }
  std::size_t place_of(RouterId target) const { return place_[target]; }

  static constexpr std::uint16_t kNoPath = 0xffff;
  unsigned hops(RouterId from, RouterId target) const { return cells_[row_of(target) + from].hops; }

  /// Whether a leg of some route starts at this router for this target.
  bool starts_leg(RouterId from, RouterId target) const;

 private:
  /// Sums up the shortest paths from one router to one target.
  struct Cell {
    std::uint16_t hops = kNoPath;
    std::uint8_t climbs = 0;   // the most lanes that any path goes up after its first hop
    std::uint8_t rank = 0xff;  // the lowest rank of a first hop, among the paths that climb that much

    unsigned climbs_after(unsigned arrival_rank) const { return climbs + (rank < arrival_rank ? 1 : 0); }
  };

  struct Roles {
    bool sends = false;
    bool receives = false;
    bool relays = false;  // as an intermediate
    bool dead = false;
  };

  std::size_t row_of(RouterId target) const { return place_of(target) * routers(); }
  void assign_roles();
  void require_room() const;
  void rank_links();
  void tabulate(RouterId target);
  void find_intermediates();
  template <class Visit>
  void for_each_best_arc(RouterId here, RouterId target, Visit visit) const;
  unsigned rank_of(const Arc& arc) const {
    return 2U * tier_of_port_[arc.port] + (arc.to < arc.from ? 1 : 0);
  }
  void list_exits(const HopQuery& query, Exits& exits) const override;

  std::string description_;
  Damage damage_;
  const Topology* preferred_ = nullptr;  // a healthy topology whose own hops win ties
  Arcs arcs_;
  PathTraits traits_;
  std::vector<Roles> roles_;
  std::vector<RouterId> targets_;
  std::vector<RouterId> place_;
  std::array<std::uint8_t, kMaxPorts> tier_of_port_{};
  std::vector<std::vector<std::uint8_t>> input_ranks_;
  std::vector<Cell> cells_;    // a row for each target
  std::vector<Delay> delays_;  // likewise, unless all links are equal
  std::set<std::vector<RouterId>> pools_;
  std::vector<const std::vector<RouterId>*> pool_of_;  // per router; empty if all are intermediates
  unsigned diameter_ = 0;
  unsigned longest_leg_ = 0;
  VcClass lanes_ = 1;
};

}  // namespace flitwave
