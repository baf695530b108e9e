// Patterns that act on router coordinates.
#include <algorithm>

#include <fmt/format.h>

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

/// Uniform over the terminals whose coordinate in one dimension is the complement of the source's.
class DimensionComplement final : public Pattern {
 public:
  DimensionComplement(const Grid& grid, const Grid::Dimension& dimension)
      : terminals_(grid.terminals()),
        size_(dimension.size),
        stride_(dimension.stride * grid.terminals_per_router()) {}

  TerminalId destination(TerminalId source, Random& random) const override {
    const TerminalId any = random.below(terminals_);
    return any + (size_ - 1 - coordinate(source) - coordinate(any)) * stride_;
  }

  double chance(TerminalId source, TerminalId to) const override {
    return coordinate(source) + coordinate(to) == size_ - 1 ? static_cast<double>(size_) / terminals_ : 0;
  }

 private:
  std::uint32_t coordinate(TerminalId terminal) const { return terminal / stride_ % size_; }

  TerminalId terminals_;
  std::uint32_t size_;
  TerminalId stride_;
};

}  // namespace

std::unique_ptr<Pattern> make_dimension_complement(const Topology& topology, const PatternParams& params) {
  const Grid& grid = as_grid(topology);
  if (params.dimension >= grid.dimensions().size()) {
    throw ParameterError("dimension",
                         fmt::format("the {} has {} dimensions, counted from 0, so there is no dimension {}",
                                     grid.description(), grid.dimensions().size(), params.dimension));
  }
  return std::make_unique<DimensionComplement>(grid, grid.dimensions()[params.dimension]);
}

std::unique_ptr<Pattern> make_complement_reverse(const Topology& topology, const PatternParams& /*params*/) {
  const Grid& grid = as_grid(topology);
  const std::span<const Grid::Dimension> dimensions = grid.dimensions();
  const auto mirror = [&](const Grid::Dimension& dimension) -> const Grid::Dimension& {
    return dimensions.rbegin()[&dimension - dimensions.data()];
  };
  if (std::ranges::any_of(dimensions,
                          [&](const Grid::Dimension& each) { return each.size != mirror(each).size; })) {
    throw ParameterError(
        "pattern",
        fmt::format("reversing coordinates needs a shape that reads the same backwards, unlike the {}",
                    grid.description()));
  }
  return move_routers(grid, [&](RouterId router, const Grid::Dimension& dimension) {
    return dimension.size - 1 - grid.coordinate(router, mirror(dimension));
  });
}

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
