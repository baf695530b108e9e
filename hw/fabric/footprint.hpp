// The memory that a fabric will take, estimated before it is built.
#pragma once

#include <limits>

#include "flitwave/hw/fabric/fabric_params.hpp"

namespace flitwave {

/// The host memory of a fabric and its terminals, in bytes.
struct Footprint {
  double empty = 0;
  double flits = 0;  // the least that full buffers add

  double total() const { return empty + flits; }
};

/// The estimate stops counting once the total is past `enough`.
Footprint footprint(const FabricParams& params, double enough = std::numeric_limits<double>::infinity());

}  // namespace flitwave
