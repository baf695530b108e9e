// The parts of an analysis. Each adds its keys to the result.
#pragma once

#include <string_view>

#include "flitwave/tb/analysis/analysis.hpp"

namespace flitwave {

void add_bounds(const FabricParams& fabric, const Traffic& traffic, Json& analysis);

/// Whether the work is within the limit. If not, it notes under `skipped` that `what` was left out.
bool affordable(double work, std::string_view what, Json& analysis);

}  // namespace flitwave
