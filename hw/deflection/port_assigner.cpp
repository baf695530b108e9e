#include "flitwave/hw/deflection/port_assigner.hpp"

#include <algorithm>

namespace flitwave {

PortAssigner::PortAssigner(RouterId router, const Routing& routing, std::uint64_t seed)
    : routing_(routing),
      router_(router),
      seed_(seed),
      random_(seed, Purpose::routing, router),
      taken_(routing.topology().ports(router)) {
  for (Port port = 0; port < routing.topology().ports(router); ++port) {
    if (routing.topology().output({router, port}).to_router()) links_.push_back(port);
  }
}

std::optional<Assignment> PortAssigner::assign(Address destination, bool may_wait) {
  if (destination.router == router_) {
    if (!taken_[destination.port]) return take(destination.port);
    return may_wait ? std::nullopt : deflect(destination.port);
  }
  nearer_.clear();
  routing_.topology().list_nearer_hops({router_, destination.router, routing_.params().order}, nearer_);
  // A grid lists its hops in order of preference. Other topologies list equals, so draw the first at random.
  const std::size_t choices = nearer_.front().hop.choices;
  if (choices > 1) std::swap(nearer_.front(), nearer_[random_.below(choices)]);
  for (const Route& route : nearer_) {
    for (Port port = route.hop.port; port < route.hop.port + route.hop.links; ++port) {
      if (!taken_[port]) return take(port);
    }
  }
  return deflect(nearer_.front().hop.port);
}

Assignment PortAssigner::take(Port output, std::optional<Port> wanted) {
  taken_[output] = true;
  return {output, wanted};
}

std::optional<Assignment> PortAssigner::deflect(Port wanted) {
  const auto is_free = [this](Port port) { return !taken_[port]; };
  const auto free = static_cast<std::uint32_t>(std::ranges::count_if(links_, is_free));
  if (free == 0) return std::nullopt;
  std::uint32_t skipped = random_.below(free);
  return take(*std::ranges::find_if(links_, [&](Port port) { return is_free(port) && skipped-- == 0; }),
              wanted);
}

}  // namespace flitwave
