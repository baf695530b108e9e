#include "flitwave/models/topology/torus.hpp"

namespace flitwave {

Torus::Torus(const GridParams& params) : Grid(params, up_and_down) {}

unsigned Torus::diameter() const {
  unsigned hops = 0;
  for (const Dimension& dimension : dimensions()) hops += dimension.size / 2;
  return hops;
}

Hop Torus::minimal_hop(const HopQuery& query, unsigned choice) const {
  const Dimension& ring = first_difference(query.here, query.target, query.order);
  const std::uint32_t from = coordinate(query.here, ring);
  const std::uint32_t to = coordinate(query.target, ring);
  const std::uint32_t steps_up = to > from ? to - from : to + ring.size - from;
  const bool half_way = 2 * steps_up == ring.size;
  const bool up = half_way ? choice == 0 : 2 * steps_up < ring.size;
  const unsigned group = up ? kUp : kDown;

  Hop hop = hop_over(query.here, ring, group, neighbour(ring, from, group).coordinate);
  const bool in_ring =
      query.lane != kNoClass && query.input >= ring.first_port && query.input < ring.end_port;
  const bool wraps = up ? to < from : to > from;
  hop.lane = in_ring ? query.lane : static_cast<VcClass>(wraps);
  hop.choices = half_way ? 2 : 1;
  return hop;
}

void Torus::list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const {
  list_in_own_lanes(*this, query, routes);
}

Grid::Neighbour Torus::neighbour(const Dimension& dimension, std::uint32_t from, unsigned group) const {
  if (group == kUp) return {true, from + 1 == dimension.size ? 0 : from + 1, kDown};
  return {true, from == 0 ? dimension.size - 1 : from - 1, kUp};
}

}  // namespace flitwave
