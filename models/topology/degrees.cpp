#include "flitwave/models/topology/degrees.hpp"

#include <algorithm>

namespace flitwave {

std::vector<Degree> degrees_of(const Topology& topology) {
  std::vector<Degree> degrees(topology.routers());
  topology.for_each_link([&](Address from, const Wire& wire) {
    ++degrees[from.router].out;
    ++degrees[wire.to.router].in;
  });
  return degrees;
}

unsigned most_links_out(const Topology& topology) {
  return std::ranges::max(degrees_of(topology), {}, &Degree::out).out;
}

std::optional<RouterId> router_short_of_exits(const Topology& topology) {
  const std::vector<Degree> degrees = degrees_of(topology);
  const auto spare = [](const Degree& degree) { return std::int64_t{degree.out} - degree.in; };
  const auto worst = std::ranges::min_element(degrees, {}, spare);
  if (spare(*worst) >= 0) return std::nullopt;
  return static_cast<RouterId>(worst - degrees.begin());
}

}  // namespace flitwave
