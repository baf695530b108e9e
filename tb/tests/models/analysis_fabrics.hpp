// Small fabrics and traffic for the tests of the analyses.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/topology/torus.hpp"
#include "flitwave/models/traffic/flow.hpp"
#include "flitwave/models/traffic/patterns.hpp"

namespace flitwave::analysis_test {

template <class Kind>
std::shared_ptr<Grid> grid(std::uint32_t size, unsigned dimensions, std::uint32_t terminals = 1) {
  return std::make_shared<Kind>(
      GridParams{std::vector<DimensionParams>(dimensions, {.size = size}), terminals});
}

inline Traffic steady(const Topology& topology, MakePattern* make, const PatternParams& params = {}) {
  return {.flows = {{.pattern = make(topology, params), .lengths = PacketLengths(4)}}};
}

}  // namespace flitwave::analysis_test
