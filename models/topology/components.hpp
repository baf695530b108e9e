// The strongly connected components of a topology, with each one's routers in two orders.
#pragma once

#include <vector>

#include "flitwave/models/topology/arcs.hpp"

namespace flitwave {

struct Components {
  explicit Components(const Arcs& arcs);

  /// Each per router. The orders are breadth first, so within a component some path leads to the root through
  /// ever lower `inward` numbers, and from it through ever higher `outward` ones.
  std::vector<RouterId> root;
  std::vector<RouterId> inward;
  std::vector<RouterId> outward;
};

}  // namespace flitwave
