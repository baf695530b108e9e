// The timing of a slow receiver, which takes less than one flit a cycle.
#pragma once

#include <limits>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// The whole cycles that pass while so many flits are taken back to back: flits / rate, rounded down.
inline Cycle cycles_to_take(std::uint64_t flits, double rate) {
  // A decimal rate is not exact in binary, so a quotient that should be whole may fall just short of it.
  constexpr double kRoundingMargin = 1 + 4 * std::numeric_limits<double>::epsilon();
  return static_cast<Cycle>(static_cast<double>(flits) / rate * kRoundingMargin);
}

}  // namespace flitwave
