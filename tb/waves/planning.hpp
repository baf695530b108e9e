// The routers, the cycles and the layout of a waveform, and how they are chosen.
#pragma once

#include "flitwave/hw/switch/probe.hpp"
#include "flitwave/tb/explain/journey.hpp"
#include "flitwave/tb/sim/simulation.hpp"

namespace flitwave {

/// A packet's stay in one router.
struct PathStep {
  Address input;
  Vc vc = 0;
  std::optional<Port> output;
  std::optional<Vc> output_vc;
  std::string title;
  std::optional<Cycle> marker;
  bool weighed = false;  // the route was chosen by weight here
};

/// What a dump holds, and what to show of it first.
struct WavePlan {
  std::vector<RouterId> routers;
  Cycle from = 0;
  Cycle to = kNever;          // inclusive
  Cycle last_start = 0;       // no traffic is planned to start later
  Cycle first_in_view = 0;    // unless the dump lacks that cycle
  Cycle cycles_in_view = 40;  // few enough to read a value that lasts one cycle
  std::vector<PathStep> path;
  std::vector<Signal> twin;  // the model's and the RTL's outputs, where they came to differ
};

/// The scenario's `waves:`, or else all of a small fabric and a corner of a large one. With directed packets
/// it follows the first of them, which takes a short run of the simulation.
WavePlan plan_for_run(const Scenario& scenario, Simulation& simulation);

/// A packet's routers and lifetime, in path order, with a marker at each hop.
WavePlan plan_for_journey(const Journey& journey);

/// The routers of a deadlock's wait cycle from before it closes until it is found, or those at a failed check
/// just before it.
WavePlan plan_for_failure(const Results& results, const Topology& topology);

}  // namespace flitwave
