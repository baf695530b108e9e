// A regular, strongly connected digraph with all its distances. Link j of router r has the id r * degree + j.
#pragma once

#include <span>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

inline constexpr RouterId kMaxScheduledRouters = 4096;
inline constexpr std::uint64_t kMaxRoutersTimesLinks = std::uint64_t{1} << 28U;
inline constexpr std::uint64_t kMaxTransfers = std::uint64_t{1} << 27U;

/// A function from routers to routers, indexed by router.
using RouterMap = std::vector<RouterId>;

/// A factor gives each router one successor. It is a 1-factor if no two routers share a successor.
using Factors = std::vector<RouterMap>;

/// A path, spelled in letters: factors or, in a schedule without factors, links. Two words may not use one
/// letter at the same time.
struct Word {
  std::vector<unsigned> letters;
  std::vector<unsigned> times;  // from 1; none until it is scheduled
};
using Words = std::vector<Word>;

class Digraph {
 public:
  /// Throws ParameterError("topology") if it is irregular, not strongly connected or too large. A grid's
  /// links are put in the order of their offsets; any other's stay in the order of their ports.
  explicit Digraph(const Topology& topology);

  RouterId routers() const { return routers_; }
  unsigned degree() const { return degree_; }
  unsigned links() const { return routers_ * degree_; }
  unsigned link(RouterId router, unsigned index) const { return router * degree_ + index; }
  RouterId head(unsigned link) const { return heads_[link]; }
  Address tail(unsigned link) const { return {link / degree_, ports_[link]}; }
  std::span<const RouterId> successors(RouterId router) const { return {&heads_[link(router, 0)], degree_}; }

  unsigned distance(RouterId from, RouterId to) const { return distances_[to * routers_ + from]; }
  std::uint64_t distance_sum() const { return distance_sum_; }
  unsigned lower_bound() const { return static_cast<unsigned>((distance_sum_ + links() - 1) / links()); }

  /// Whether the map takes each router's successors to those of its image, parallel links counted.
  bool preserved_by(const RouterMap& map) const;

  /// Factor j is link j of every router. These need not be 1-factors.
  Factors factors() const;

  /// Reorders the links so that factors() gives these. Throws ParameterError("factors") unless they are a
  /// 1-factorization.
  void arrange(const Factors& factors);

 private:
  RouterId routers_;
  unsigned degree_;
  std::vector<RouterId> heads_;
  std::vector<Port> ports_;
  std::vector<std::uint16_t> distances_;
  std::uint64_t distance_sum_ = 0;
};

}  // namespace flitwave
