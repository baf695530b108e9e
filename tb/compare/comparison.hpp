// A comparison as `flitwave compare` stores it and prints it.
#pragma once

#include "flitwave/tb/compare/trial.hpp"

namespace flitwave::compare {

Json comparison_json(const Trial& trial, std::span<const Scenario> scenarios, const std::string& command);
std::string comparison_text(const Json& comparison);

}  // namespace flitwave::compare
