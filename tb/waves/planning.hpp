// Chooses the routers, the cycles and the layout of a waveform.
#pragma once

#include "flitwave/tb/explain/journey.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/waves/wave_plan.hpp"

namespace flitwave {

/// The scenario's `waves:`, or else all of a small fabric and a corner of a large one. With directed packets
/// it follows the first of them, which takes a short run of the simulation.
WavePlan plan_for_run(const Scenario& scenario, Simulation& simulation);

/// A packet's routers and lifetime, in path order, with a marker at each hop.
WavePlan plan_for_journey(const Journey& journey);

/// The routers of a deadlock's wait cycle from before it closes until it is found, or those at a failed check
/// just before it.
WavePlan plan_for_failure(const Results& results, const Topology& topology);

}  // namespace flitwave
