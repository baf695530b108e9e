// Runs a scenario in the step model.
#pragma once

#include "flitwave/tb/io/status_line.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

/// The packets that a hardware run of the scenario would send, in order of id.
std::vector<StepPacket> step_packets(const Scenario& scenario);

/// The results with the scenario and the verdict on each expectation. A request to stop cuts the run short.
Json judged_steps(const Scenario& scenario, StatusLine* progress = nullptr);

/// For the results of a deadlock: how many packets are stuck, and since when.
std::string step_deadlock_text(const Json& results);

}  // namespace flitwave
