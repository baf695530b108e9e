// The part of a fabric that steady traffic loads the most, by the analysis alone.
#pragma once

#include <optional>
#include <string>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/models/traffic/flow.hpp"

namespace flitwave {

struct Bottleneck {
  std::string name;        // such as "the link from router 3 to 4"
  double utilisation = 0;  // what it is offered, over its capacity

  /// The margin is for rounding, as a load of exactly the capacity can be carried.
  bool overloaded() const { return utilisation > 1 + 1e-6; }
};

/// There is none where `cheap_bounds` has none, or where packets are lost on the way. Flows that wait for
/// replies are left out, as they hold themselves back.
std::optional<Bottleneck> cheap_bottleneck(const FabricParams& fabric, const Traffic& traffic);

}  // namespace flitwave
