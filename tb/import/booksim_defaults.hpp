// The settings that BookSim 2 accepts, and their defaults.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace flitwave {

/// None for an unknown name; empty for a setting that never affects an imported scenario.
std::optional<std::string_view> booksim_default(std::string_view name);

std::vector<std::string_view> booksim_names();

}  // namespace flitwave
