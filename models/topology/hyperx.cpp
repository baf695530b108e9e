#include "flitwave/models/topology/hyperx.hpp"

#include <algorithm>

namespace flitwave {

HyperX::HyperX(const GridParams& params) : Grid(params, [](std::uint32_t size) { return size - 1; }) {}

std::string HyperX::description() const {
  if (routers() == 1) return "single router";
  const bool cube = std::ranges::all_of(dimensions(), [](const Dimension& each) { return each.size == 2; });
  return cube ? std::to_string(dimensions().size()) + "-cube" : shape_text() + " HyperX";
}

unsigned HyperX::diameter() const {
  return static_cast<unsigned>(
      std::ranges::count_if(dimensions(), [](const Dimension& each) { return each.size > 1; }));
}

void HyperX::list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const {
  list_in_own_lanes(*this, query, routes);
}

Grid::Neighbour HyperX::neighbour(const Dimension& /*dimension*/, std::uint32_t from, unsigned group) const {
  const std::uint32_t other = group < from ? group : group + 1;
  return {true, other, group_facing(other, from)};
}

}  // namespace flitwave
