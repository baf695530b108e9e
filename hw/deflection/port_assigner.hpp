// Gives each flit of a cycle an output of its own, in the order in which they ask.
//
// A flit gets its terminal's port, or a free link that brings it nearer. If those are taken it is deflected
// to a random free link. Like the routing unit, this sees only a flit's destination.
#pragma once

#include <optional>
#include <vector>

#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

struct Assignment {
  Port output = 0;
  std::optional<Port> wanted;  // if it was deflected
};

class PortAssigner {
 public:
  PortAssigner(RouterId router, const Routing& routing, std::uint64_t seed);

  /// Frees every output.
  void begin_cycle() { taken_.assign(taken_.size(), false); }

  /// None if no link is free, or if the flit `may_wait` and wants a terminal's port here that is taken.
  std::optional<Assignment> assign(Address destination, bool may_wait);

  void reset() { random_ = Random(seed_, Purpose::routing, router_); }

 private:
  Assignment take(Port output, std::optional<Port> wanted = {});
  std::optional<Assignment> deflect(Port wanted);

  const Routing& routing_;
  RouterId router_;
  std::uint64_t seed_;
  Random random_;
  std::vector<Port> links_;  // the outputs that lead to routers
  std::vector<bool> taken_;
  std::vector<Route> nearer_;
};

}  // namespace flitwave
