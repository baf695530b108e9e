// The part of the analysis that is quick enough to do for every run of a small fabric.
#pragma once

#include <optional>
#include <string>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/models/traffic/flow.hpp"

namespace flitwave {

/// The part of a fabric that steady traffic loads the most.
struct Bottleneck {
  std::string name;        // such as "the link from router 3 to 4"
  double utilisation = 0;  // what it is offered, over its capacity
  double rate = 1;         // of a link that is slow

  /// The margin is for rounding, as a load of exactly the capacity can be carried.
  bool overloaded() const { return utilisation > 1 + 1e-6; }
};

/// A large fabric has none of these.
struct CheapAnalysis {
  std::optional<double> zero_load_latency;
  std::optional<double> ideal_throughput;

  /// Only for steady traffic that meets no dead link. Flows that wait for replies are left out, because they
  /// slow down rather than overload anything.
  std::optional<Bottleneck> bottleneck;
};

CheapAnalysis cheap_analysis(const FabricParams& fabric, const Traffic& traffic);

/// The same for a larger fabric too, where the bounds are worth a short wait.
CheapAnalysis affordable_analysis(const FabricParams& fabric, const Traffic& traffic);

}  // namespace flitwave
