// Refuses a scenario that would not fit in memory. A refusal throws InputError.
#pragma once

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/sections/section.hpp"

namespace flitwave {

/// The bytes that may still be allocated.
double spare_memory();

/// Refuses a topology that would not fit even with the smallest routers, before its ports are allocated.
/// Counts that are past a limit of their own are left for the topology to refuse.
void refuse_oversized_wiring(const Section& root, Model model, double routers, double ports_per_router);
void refuse_oversized_wiring(const Section& root, Model model, const Topology& topology);

/// Refuses a collective that needs this much memory, before its packets are listed.
void refuse_oversized_traffic(const Section& root, double bytes);

/// The final check, once the fabric and the traffic are read.
void refuse_oversized(const Section& root, const Scenario& scenario);

}  // namespace flitwave
