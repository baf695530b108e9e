// The load of steady traffic as one number, which a search for saturation can vary.
#pragma once

#include <string>

#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

/// The flits per cycle that the flows ask for, per terminal that sends. With one flow, it is that flow's
/// load.
double load_per_sender(const Scenario& scenario);

/// What `throughput.offered` would be if no source had to wait for replies.
double demanded_throughput(const Scenario& scenario);

/// Scales a scenario whose `load_per_sender` is `load` to a load of 1, which may be too much to run.
std::string at_unit_load(const std::string& scenario, double load);

/// Scales a scenario of unit load. Its flows keep their proportions.
std::string at_load(const std::string& unit_scenario, double load);

}  // namespace flitwave
