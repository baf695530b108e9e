// Follows every route to one target, through every state in which a routing can see a packet on the way.
// A group of parallel links stands as its first.
#pragma once

#include <span>
#include <vector>

#include "flitwave/models/analysis/route_lister.hpp"

namespace flitwave {

class LegTracer {
 public:
  struct State {
    Address at;  // the router and its input port
    VcClass vc_class = kNoClass;
    Leg leg = Leg::direct;
    Channel channel = kNoChannel;  // of arrival; none for an entry
  };

  LegTracer(const Routing& routing, const Wiring& wiring)
      : wiring_(wiring), list_routes_(routing, wiring), reached_(wiring.channels()) {}

  std::vector<State> starting_at(std::span<const RouterId> routers, Leg leg) const {
    std::vector<State> entries;
    entries.reserve(routers.size());
    for (const RouterId router : routers)
      entries.push_back({.at = {router, wiring_.injection_port[router]}, .leg = leg});
    return entries;
  }

  /// Calls visit(const State&, const Route&) for each route of each state. Either all or none of the entries
  /// are outbound.
  template <class Visit>
  void trace(RouterId target, std::span<const State> entries, Visit visit) {
    for (const State& state : states_) {
      if (state.channel != kNoChannel) reached_[state.channel] = 0;
    }
    states_.assign(entries.begin(), entries.end());
    for (std::size_t done = 0; done < states_.size();) {
      const State state = states_[done++];
      for (const Route& route :
           list_routes_({state.at.router, target, state.at.port, state.vc_class, state.leg})) {
        visit(state, route);
        reach(wiring_.channel({state.at.router, route.hop.port}), route.classes,
              state.leg == Leg::outbound ? Leg::outbound : Leg::direct);
      }
    }
  }

  /// Of the latest trace, the entries first.
  std::span<const State> states() const { return states_; }
  std::size_t work() const { return list_routes_.work(); }

 private:
  void reach(Channel channel, ClassMask classes, Leg leg) {
    for_each_bit(classes & ~reached_[channel], [&](unsigned vc_class) {
      states_.push_back({wiring_.far_end[channel], static_cast<VcClass>(vc_class), leg, channel});
    });
    reached_[channel] |= classes;
  }

  const Wiring& wiring_;
  RouteLister list_routes_;
  std::vector<ClassMask> reached_;  // per channel
  std::vector<State> states_;
};

}  // namespace flitwave
