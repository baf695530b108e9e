// A journey as `flitwave explain` stores it and prints it.
#pragma once

#include <string>

#include "flitwave/tb/explain/journey.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

Json explanation_json(const Journey& journey, const Scenario& scenario);
std::string explanation_text(const Json& explanation);

}  // namespace flitwave
