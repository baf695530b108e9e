// Torus: each dimension is a ring, with one group of ports leading up and one down.
//
// A packet takes lane 1 for its whole stay in a ring if it will cross the link that wraps around, and lane 0
// otherwise. Lane 0 never uses that link, and no shortest path reaches both it and the link opposite, so
// neither lane closes the ring. Half-way round, both directions are on offer.
#pragma once

#include "flitwave/models/topology/grid.hpp"

namespace flitwave {

class Torus final : public Grid {
 public:
  explicit Torus(const GridParams& params);

  std::string description() const override { return shape_text() + " torus"; }
  unsigned diameter() const override;
  VcClass lanes() const override { return 2; }
  Hop minimal_hop(const HopQuery& query, unsigned choice) const override;
  void list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const override;

 private:
  Neighbour neighbour(const Dimension& dimension, std::uint32_t from, unsigned group) const override;
};

}  // namespace flitwave
