#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "flitwave/hw/router/router_params.hpp"

namespace flitwave {

struct FabricParams {
  std::shared_ptr<const Routing> routing;  // which also names the topology
  RouterParams router;
  std::uint64_t seed = 1;
  bool build_in_reverse = false;  // changes the order in which the kernel runs the switches, and nothing else

  /// Outputs whose flits go nowhere, unknown to the routing. Terminals discards them.
  std::vector<Address> dead_links;
};

}  // namespace flitwave
