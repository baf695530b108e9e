#include "flitwave/models/topology/nearer_hops.hpp"

#include "flitwave/models/topology/grid.hpp"

namespace flitwave {

void list_nearer_hops(const Topology& topology, const HopQuery& query, std::vector<Route>& routes) {
  const auto* grid = dynamic_cast<const Grid*>(&topology);
  if (grid == nullptr) return topology.list_minimal_routes({query.here, query.target, query.order}, routes);
  for (RouterId target = query.target; target != query.here;) {
    grid->list_minimal_routes({query.here, target, query.order}, routes);
    const Grid::Dimension& listed = grid->first_difference(query.here, target, query.order);
    target = grid->moved(target, listed, grid->coordinate(query.here, listed));
  }
}

}  // namespace flitwave
