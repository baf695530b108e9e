// Refuses a scenario that would not fit in memory. A refusal throws InputError.
#pragma once

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/yaml/section.hpp"

namespace flitwave {

/// The bytes that may still be allocated.
double spare_memory();

/// For before anything is allocated by the port: refuses what not even the smallest routers would fit in.
/// Counts that are past a limit of their own are left for the topology to refuse.
void refuse_oversized_wiring(const Section& root, Model model, double routers, double ports_per_router);
void refuse_oversized_wiring(const Section& root, Model model, const Topology& topology);

/// For a collective, before its packets are listed.
void refuse_oversized_traffic(const Section& root, double bytes);

/// For once the fabric and the traffic are read.
void refuse_oversized(const Section& root, const Scenario& scenario);

}  // namespace flitwave
