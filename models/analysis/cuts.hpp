// Cuts of a grid: whatever enters or leaves a range of one coordinate must cross the links around it.
#pragma once

#include <vector>

#include "flitwave/models/analysis/limits.hpp"
#include "flitwave/models/topology/grid.hpp"

namespace flitwave {

/// Appends, for each dimension, the cuts around each coordinate, each half, and each range that starts at 0.
void add_coordinate_cuts(const Grid& grid, const Wiring& wiring, Demand& demand, std::vector<Limit>& limits);

}  // namespace flitwave
