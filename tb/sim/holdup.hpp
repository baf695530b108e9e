// Finds what keeps a saturated fabric from carrying more, from the switches' counters.
#pragma once

#include <string>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/backlog.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

struct Diagnosis {
  Holdup holdup;
  std::string text;  // such as "held back by a link: the link from router 0 to 1 is full"
};

/// Call it at the end of a window of so many cycles, since whose start the switches have counted.
Diagnosis find_holdup(const Fabric& fabric, const Backlog& backlog, Cycle cycles);

/// Adds the diagnosis to the reason of a saturated run, and how its throughput compares with the ideal.
void explain_saturation(const Diagnosis& diagnosis, const Scenario& scenario, Results& results);

}  // namespace flitwave
