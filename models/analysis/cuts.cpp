// Cuts of a grid: whatever enters or leaves a range of one coordinate must cross the links around it.
#include <algorithm>
#include <numeric>

#include "flitwave/models/analysis/limits.hpp"

namespace flitwave {
namespace {

struct Cut {
  std::uint32_t first;
  std::uint32_t width;  // the range may wrap round
  double entering = 0;
  double leaving = 0;
};

std::vector<Cut> cuts_of(std::uint32_t size) {
  std::vector<Cut> cuts;
  for (std::uint32_t width = 1; width < size; ++width) {
    const std::uint32_t places = width == 1 || width == size / 2 ? size : 1;
    for (std::uint32_t first = 0; first < places; ++first) cuts.push_back({first, width});
  }
  return cuts;
}

/// Adds what each coordinate sends to coordinate `to`, given in `from`, to the cuts that it crosses.
void cross(std::vector<Cut>& cuts, const std::vector<double>& from, std::uint32_t to) {
  const std::size_t size = from.size();
  std::vector<double> below(2 * size + 1);  // twice round, for the cuts that wrap
  for (std::size_t at = 0; at < 2 * size; ++at) below[at + 1] = below[at] + from[at < size ? at : at - size];
  for (Cut& cut : cuts) {
    const double inside = below[cut.first + cut.width] - below[cut.first];
    if ((to < cut.first ? to + size : to) < cut.first + cut.width) {
      cut.entering += below[size] - inside;
    } else {
      cut.leaving += inside;
    }
  }
}

/// The flits per cycle that can cross each cut. Links come in opposite pairs of equal rate.
std::vector<Cut> capacities(const Grid& grid, const Grid::Dimension& dimension, const LinkRates& rates) {
  std::vector<Cut> cuts = cuts_of(dimension.size);
  for (std::uint32_t to = 0; to < dimension.size; ++to) {
    std::vector<double> links(dimension.size);
    for (RouterId line = 0; line < grid.routers() / dimension.size; ++line) {
      const RouterId router =
          (line / dimension.stride * dimension.size + to) * dimension.stride + line % dimension.stride;
      for (Port port = dimension.first_port; port < dimension.end_port; ++port) {
        const Wire wire = grid.output({router, port});
        if (wire.to_router()) links[grid.coordinate(wire.to.router, dimension)] += rates.of(router, wire);
      }
    }
    cross(cuts, links, to);
  }
  return cuts;
}

/// Sums the routers' flits by their lowest coordinate, and leaves them summed over it for the next dimension.
std::vector<double> fold_lowest_dimension(std::vector<double>& flits, std::uint32_t size) {
  std::vector<double> by_coordinate(size);
  const std::size_t lines = flits.size() / size;
  for (std::size_t line = 0; line < lines; ++line) {
    const std::span<const double> along(&flits[line * size], size);
    for (std::uint32_t at = 0; at < size; ++at) by_coordinate[at] += along[at];
    flits[line] = std::accumulate(along.begin(), along.end(), 0.0);
  }
  flits.resize(lines);
  return by_coordinate;
}

}  // namespace

void add_coordinate_cuts(const Grid& grid, const Wiring& wiring, Demand& demand, const LinkRates& rates,
                         std::vector<Limit>& limits) {
  const std::span<const Grid::Dimension> dimensions = grid.dimensions();
  std::vector<std::vector<Cut>> cuts;
  for (const Grid::Dimension& dimension : dimensions) cuts.push_back(cuts_of(dimension.size));

  for (const RouterId target : wiring.destinations) {
    std::vector<double> flits(grid.routers());
    for (const TerminalId to : wiring.receivers[target]) {
      for (const Demand::Share& share : demand.into(to))
        flits[wiring.source_router(share.from)] += share.flits;
    }
    for (unsigned index = 0; index < dimensions.size(); ++index) {
      const Grid::Dimension& dimension = dimensions[index];
      cross(cuts[index], fold_lowest_dimension(flits, dimension.size), grid.coordinate(target, dimension));
    }
  }

  for (unsigned index = 0; index < dimensions.size(); ++index) {
    const std::vector<Cut> links = capacities(grid, dimensions[index], rates);
    for (std::size_t at = 0; at < links.size(); ++at) {
      const Cut& cut = cuts[index][at];
      limits.push_back({.kind = Limit::Kind::cut,
                        .flits = std::max(cut.entering, cut.leaving) / links[at].entering,
                        .dimension = index,
                        .first = cut.first,
                        .last = (cut.first + cut.width - 1) % dimensions[index].size});
    }
  }
}

}  // namespace flitwave
