// What one router of a scenario costs: its area, its clock period and its energy.
#pragma once

#include "flitwave/tb/cost/liberty.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

/// The figures that docs/rtl.md lists. It elaborates the scenario's simulation. Throws InputError.
Json router_cost(const Scenario& scenario, const Liberty& liberty);

std::string cost_text(const Json& cost);

}  // namespace flitwave
