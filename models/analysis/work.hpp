// Estimates of what the analyses cost, in steps: a query of the routing, or a route that it lists. They count
// and never time, so the same fabric is analysed, or refused, on every machine.
#pragma once

#include "flitwave/models/analysis/latency.hpp"

namespace flitwave {

/// The most steps that one analysis may take.
inline constexpr double kWorkLimit = 5e8;

/// Both stop counting once they are sure to pass the limit.
double work_to_carry(const Routing& oblivious, const Traffic& traffic, const PacketTiming& timing);
double work_to_find_dependencies(const Routing& routing);

}  // namespace flitwave
