// Patterns that act on router coordinates.
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/grid.hpp"
#include "flitwave/models/traffic/patterns.hpp"

namespace flitwave {
namespace {

const Grid& as_grid(const Topology& topology) {
  const auto* grid = dynamic_cast<const Grid*>(&topology);
  if (grid == nullptr) throw ParameterError("pattern", "this pattern needs routers with coordinates");
  return *grid;
}

/// Keeps the local index, and gives each dimension the coordinate new_coordinate(source router, dimension).
template <class NewCoordinate>
std::unique_ptr<Pattern> move_routers(const Grid& grid, NewCoordinate new_coordinate) {
  return tabulate(grid, [&](TerminalId source) {
    const Address from = grid.injection(source);
    RouterId to = 0;
    for (const Grid::Dimension& dimension : grid.dimensions()) {
      to += new_coordinate(from.router, dimension) * dimension.stride;
    }
    return to * grid.terminals_per_router() + from.port;
  });
}

}  // namespace

std::unique_ptr<Pattern> make_tornado(const Topology& topology, const PatternParams& /*params*/) {
  const Grid& grid = as_grid(topology);
  return move_routers(grid, [&](RouterId router, const Grid::Dimension& dimension) {
    return (grid.coordinate(router, dimension) + (dimension.size + 1) / 2 - 1) % dimension.size;
  });
}

std::unique_ptr<Pattern> make_neighbour(const Topology& topology, const PatternParams& /*params*/) {
  const Grid& grid = as_grid(topology);
  return move_routers(grid, [&](RouterId router, const Grid::Dimension& dimension) {
    return (grid.coordinate(router, dimension) + 1) % dimension.size;
  });
}

}  // namespace flitwave
