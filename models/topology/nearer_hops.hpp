#pragma once

#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

/// Appends the hops that bring a packet nearer to its target, the topology's own first. On a grid those are
/// the hops of every unaligned dimension, in dimension order. Their lanes mean nothing.
void list_nearer_hops(const Topology& topology, const HopQuery& query, std::vector<Route>& routes);

}  // namespace flitwave
