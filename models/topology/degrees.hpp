// How many router-to-router links enter and leave each router, parallel ones counted.
#pragma once

#include <optional>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

struct Degree {
  unsigned in = 0;
  unsigned out = 0;
};

/// Indexed by router.
std::vector<Degree> degrees_of(const Topology& topology);

/// The highest out-degree of any router.
unsigned most_links_out(const Topology& topology);

/// The router whose links in most outnumber its links out, if there is one.
std::optional<RouterId> router_short_of_exits(const Topology& topology);

}  // namespace flitwave
