// What `--cost` adds to a sweep. The work is done on this machine, and kept in the user's cache.
#pragma once

#include <map>

#include "flitwave/tb/cost/liberty.hpp"
#include "flitwave/tb/sweep/task.hpp"

namespace flitwave {

/// Synthesizes each distinct router of these scenarios. Throws InputError if the RTL does not cover one,
/// before it starts on any, or if a tool fails.
void synthesize_routers(const std::vector<std::string>& scenarios, const PointStore& store,
                        const Liberty& liberty, unsigned workers);

/// The `cost.` columns of each point that ran, by its scenario. Throws InputError.
std::map<std::string, Json> point_costs(const std::vector<Task>& points, const PointStore& store,
                                        const Liberty& liberty, unsigned workers);

}  // namespace flitwave
