// The settings that BookSim 2 accepts, and their defaults.
#pragma once

#include <map>
#include <string>

namespace flitwave {

/// By name. The default is empty for a setting that never affects an imported scenario.
const std::map<std::string, std::string>& booksim_defaults();

}  // namespace flitwave
