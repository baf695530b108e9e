// The channel-dependency graph: which (link, VC class) a packet may hold while it waits for which other.
// It covers every source, destination and intermediate, whatever the traffic. Without a cycle in it there can
// be no deadlock.
#pragma once

#include <cstdint>
#include <vector>

#include "flitwave/models/analysis/leg_tracer.hpp"
#include "flitwave/models/routing/vc_map.hpp"

namespace flitwave {

/// The VCs of one link that serve the same classes.
struct HeldVcs {
  Address from;
  RouterId next = 0;
  ClassMask classes = 0;
  VcMask vcs = 0;
};

class ChannelDependencies {
 public:
  ChannelDependencies(const Routing& routing, const Wiring& wiring);

  /// The memory that the graph would take.
  static double bytes(const Routing& routing);

  /// A short cycle among one set's VCs, each entry waiting for the next; empty if there is none.
  std::vector<HeldVcs> find_cycle(const VcMap& vc_map, VcSet set) const;

 private:
  using State = LegTracer::State;

  void record(const State& state, const Route& route);

  /// The first word of a row, which has a bit for each (port, class) of the next router. A channel has a row
  /// for each class; so has a router, for the packets that turn there.
  std::size_t row(Channel channel, VcClass vc_class) const {
    return (std::size_t{channel} * classes_ + vc_class) * words_;
  }
  std::size_t turning_row(const State& state) const {
    return row(wiring_.channels() + state.at.router, state.vc_class);
  }

  const Wiring& wiring_;
  unsigned classes_;
  unsigned words_;
  std::vector<std::uint64_t> rows_;
};

}  // namespace flitwave
