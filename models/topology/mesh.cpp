#include "flitwave/models/topology/mesh.hpp"

namespace flitwave {

Mesh::Mesh(const GridParams& params) : Grid(params, up_and_down) {}

unsigned Mesh::diameter() const {
  unsigned hops = 0;
  for (const Dimension& dimension : dimensions()) hops += dimension.size - 1;
  return hops;
}

void Mesh::list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const {
  list_in_own_lanes(*this, query, routes);
}

Grid::Neighbour Mesh::neighbour(const Dimension& dimension, std::uint32_t from, unsigned group) const {
  if (group == kUp) return {from + 1 < dimension.size, from + 1, kDown};
  return {from > 0, from - 1, kUp};
}

}  // namespace flitwave
