// Shorthand for the tests of models and hardware.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/core/random.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/topology/torus.hpp"

namespace flitwave {

template <class Kind>
std::shared_ptr<Grid> grid_of(const std::vector<DimensionParams>& dimensions, unsigned terminals = 1) {
  return std::make_shared<Kind>(GridParams{dimensions, terminals});
}

inline std::shared_ptr<Grid> cube_of(unsigned dimensions) {
  return grid_of<HyperX>(std::vector<DimensionParams>(dimensions));
}

/// Odd, even and degenerate shapes of each kind, some with parallel links and unequal delays.
inline std::vector<std::shared_ptr<Grid>> assorted_grids() {
  const std::vector<std::vector<DimensionParams>> shapes{
      {}, {{2}}, {{6}}, {{4}, {4}}, {{3, 2, 5}, {1}, {4, 1, 2}}, {{2, 3}, {5, 1, 7}, {2}}};
  std::vector<std::shared_ptr<Grid>> grids;
  for (const auto& shape : shapes) {
    grids.insert(grids.end(), {grid_of<HyperX>(shape, 2), grid_of<Mesh>(shape), grid_of<Torus>(shape, 3)});
  }
  return grids;
}

inline Random seeded(std::uint64_t seed = 1) { return {seed, Purpose::arrivals, 0}; }

/// Five standard deviations of the share of successes in independent trials.
inline double sampling_error(double chance, double trials) {
  return 5 * std::sqrt(chance * (1 - chance) / trials) + 1e-9;
}

/// "parameter: cause" for the ParameterError that `work` throws, or else "accepted".
template <class Work>
std::string refusal_of(Work work) {
  try {
    work();
  } catch (const ParameterError& error) {
    return error.parameter() + ": " + error.what();
  }
  return "accepted";
}

}  // namespace flitwave
