#pragma once

#include <cstdint>
#include <memory>

#include "flitwave/hw/router/router_params.hpp"

namespace flitwave {

struct FabricParams {
  std::shared_ptr<const Routing> routing;  // which also names the topology
  RouterParams router;
  std::uint64_t seed = 1;
  bool build_in_reverse = false;  // changes the order in which the kernel runs the switches, and nothing else
};

}  // namespace flitwave
