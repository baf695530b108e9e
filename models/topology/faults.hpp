// Dead links and routers, and the topology that they leave.
#pragma once

#include <memory>
#include <set>
#include <utility>

#include "flitwave/models/topology/graph.hpp"

namespace flitwave {

class Faults {
 public:
  /// All the links between two routers: both ways if every link has one that leads back, and otherwise from
  /// the first to the second.
  using Link = std::pair<RouterId, RouterId>;

  explicit Faults(std::shared_ptr<const Topology> healthy);

  /// The routers must exist. Both throw ParameterError for a repeated fault, or a link that does not exist.
  void kill_link(RouterId a, RouterId b);
  void kill_router(RouterId router);

  /// For one seed, a larger count only adds faults. Both throw ParameterError if too few are left alive.
  void kill_random_links(std::size_t count, std::uint64_t seed);
  void kill_random_routers(std::size_t count, std::uint64_t seed);

  std::size_t healthy_links() const { return all_links().size(); }
  const std::set<Link>& links() const { return links_; }
  const std::set<RouterId>& routers() const { return routers_; }
  bool none() const { return links_.empty() && routers_.empty(); }

  /// Whether a link of the healthy topology is dead, or ends at a dead router.
  bool blocks(RouterId from, RouterId to) const;

  /// The outputs of all blocked links, and of the links from dead routers to their terminals.
  std::vector<Address> dead_outputs() const;

  /// What is left, routed around the faults. Throws ParameterError if it is too large to tabulate.
  std::shared_ptr<const Graph> survivor(DimensionOrder order, double spare_bytes = kAnyBytes) const;

 private:
  Link canonical(RouterId a, RouterId b) const { return two_way_ && a > b ? Link{b, a} : Link{a, b}; }
  std::vector<Link> all_links() const;

  std::shared_ptr<const Topology> healthy_;
  Arcs arcs_;
  bool two_way_;
  std::set<Link> links_;
  std::set<RouterId> routers_;
};

}  // namespace flitwave
