#pragma once

#include <vector>

#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

/// A ring of output ports on which packets could each wait for the next, given a VC for each of the routing's
/// classes. If it is empty, the routing cannot deadlock under any traffic.
std::vector<Address> dependency_cycle(const Routing& routing);

}  // namespace flitwave
