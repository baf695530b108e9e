// HyperX: along each dimension, every router links to every other. With all sizes 2 it is a hypercube,
// where dimension order is bit fixing; with no dimensions it is a single router.
#pragma once

#include "flitwave/models/topology/grid.hpp"

namespace flitwave {

class HyperX final : public Grid {
 public:
  explicit HyperX(const GridParams& params);

  std::string description() const override;
  unsigned diameter() const override;
  Hop minimal_hop(const HopQuery& query, unsigned /*choice*/) const override {
    const Dimension& dimension = first_difference(query.here, query.target, query.order);
    return hop_to(query.here, dimension, coordinate(query.target, dimension));
  }
  void list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const override;

  /// The hop that changes one coordinate to another value.
  Hop hop_to(RouterId here, const Dimension& dimension, std::uint32_t to) const {
    return hop_over(here, dimension, group_facing(coordinate(here, dimension), to), to);
  }

 private:
  /// Groups are in order of the neighbour's coordinate.
  static unsigned group_facing(std::uint32_t from, std::uint32_t to) { return to < from ? to : to - 1; }

  Neighbour neighbour(const Dimension& dimension, std::uint32_t from, unsigned group) const override;
};

}  // namespace flitwave
