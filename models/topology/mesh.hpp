// Mesh: each dimension is a line. Its first group of ports leads up the line and its second down; at the
// ends one of them is unconnected.
#pragma once

#include "flitwave/models/topology/grid.hpp"

namespace flitwave {

class Mesh final : public Grid {
 public:
  explicit Mesh(const GridParams& params);

  std::string description() const override { return shape_text() + " mesh"; }
  unsigned diameter() const override;
  Hop minimal_hop(const HopQuery& query, unsigned /*choice*/) const override {
    const Dimension& dimension = first_difference(query.here, query.target, query.order);
    const std::uint32_t from = coordinate(query.here, dimension);
    const unsigned group = coordinate(query.target, dimension) > from ? kUp : kDown;
    return hop_over(query.here, dimension, group, group == kUp ? from + 1 : from - 1);
  }
  void list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const override;

 private:
  Neighbour neighbour(const Dimension& dimension, std::uint32_t from, unsigned group) const override;
};

}  // namespace flitwave
