// Follows every route that a packet can take, through every state in which the routing can see it. The first
// of a group of parallel links stands for the group.
#pragma once

#include <algorithm>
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
    Channel channel = kNoChannel;  // that the packet arrived by; kNoChannel where a leg starts
  };

  LegTracer(const Routing& routing, const Wiring& wiring)
      : wiring_(wiring), list_routes_(routing, wiring), reached_(wiring.channels()) {
    if (!routing.traits().progressive) return;
    routing.topology().for_each_link([&](Address from, const Wire& wire) {
      for (VcClass vc_class = 0; vc_class < routing.traits().vc_classes; ++vc_class) {
        if (routing.reconsiders(wire.to, vc_class))
          late_detours_.push_back({wire.to, vc_class, Leg::outbound, wiring.channel(from)});
      }
    });
  }

  /// Under a progressive routing an outbound leg may also start wherever a packet reconsiders.
  std::vector<State> starting_at(std::span<const RouterId> routers, Leg leg) const {
    std::vector<State> entries;
    entries.reserve(routers.size());
    for (const RouterId router : routers)
      entries.push_back({.at = {router, wiring_.injection_port[router]}, .leg = leg});
    if (leg == Leg::outbound) entries.insert(entries.end(), late_detours_.begin(), late_detours_.end());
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
        const Channel channel = wiring_.channel({state.at.router, route.hop.port});
        const Leg leg = state.leg == Leg::outbound ? Leg::outbound : Leg::direct;
        for_each_bit(route.classes & ~reached_[channel], [&](unsigned vc_class) {
          states_.push_back({wiring_.far_end[channel], static_cast<VcClass>(vc_class), leg, channel});
        });
        reached_[channel] |= route.classes;
      }
    }
  }

  /// The states of the latest trace, starting with its entries.
  std::span<const State> states() const { return states_; }
  std::size_t work() const { return list_routes_.work(); }

 private:
  const Wiring& wiring_;
  RouteLister list_routes_;
  std::vector<ClassMask> reached_;  // per channel
  std::vector<State> states_;
  std::vector<State> late_detours_;
};

/// Traces all sources, intermediates and destinations, calling visit(const LegTracer::State&, const Route&).
/// Returns the states in which a packet can arrive at an intermediate.
///
/// A leg starts afresh at its intermediate, whichever port it came in by. So one arrival in each class stands
/// for all, and the two legs are traced apart rather than once for each intermediate and destination.
template <class Visit>
std::vector<LegTracer::State> trace_every_route(const Routing& routing, const Wiring& wiring, Visit visit) {
  using State = LegTracer::State;
  const bool escapes = routing.traits().escape_classes > 0;
  const Intermediates intermediates = escapes ? Intermediates::never : routing.traits().intermediates;
  LegTracer tracer(routing, wiring);
  std::vector<State> arrivals;
  if (intermediates != Intermediates::never) {
    for (const RouterId intermediate : wiring.intermediates) {
      const std::vector<State> starts =
          tracer.starting_at(wiring.sources_by_way_of(intermediate), Leg::outbound);
      tracer.trace(intermediate, starts, visit);
      for (const State& state : tracer.states().subspan(starts.size())) {
        if (state.at.router == intermediate) arrivals.push_back(state);
      }
    }
  }

  // Where every packet has an intermediate, one that heads straight for its destination drew its own router.
  std::vector<RouterId> sources = wiring.sources;
  std::erase_if(sources, [&](RouterId source) {
    const std::vector<RouterId>& pool = wiring.pools[wiring.pool_of[wiring.place_of_source[source]]];
    return intermediates == Intermediates::always && !std::ranges::binary_search(pool, source);
  });
  if (escapes && routing.traits().intermediates != Intermediates::never) {  // it may escape wherever it roams
    sources.clear();
    std::ranges::set_union(wiring.sources, wiring.intermediates, std::back_inserter(sources));
  }
  std::vector<State> entries =
      tracer.starting_at(sources, intermediates == Intermediates::always ? Leg::turning : Leg::direct);
  std::vector<ClassMask> turned(wiring.routers());
  for (const State& arrival : arrivals) {
    if ((turned[arrival.at.router] & bit(arrival.vc_class)) != 0) continue;
    turned[arrival.at.router] |= bit(arrival.vc_class);
    entries.push_back({arrival.at, arrival.vc_class, Leg::turning});
  }
  for (const RouterId destination : wiring.destinations) tracer.trace(destination, entries, visit);
  return arrivals;
}

}  // namespace flitwave
