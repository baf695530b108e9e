// Follows every route that a packet can take, between all sources, intermediates and destinations.
#pragma once

#include <algorithm>
#include <vector>

#include "flitwave/models/analysis/leg_tracer.hpp"

namespace flitwave {

/// Calls visit(const LegTracer::State&, const Route&) for each route of each state, and returns the ways of
/// arriving at an intermediate.
///
/// A leg starts afresh at its intermediate, whichever port it came in by. So one arrival in each class stands
/// for all, and the two legs are traced apart rather than once for each intermediate and destination.
template <class Visit>
std::vector<LegTracer::State> trace_every_route(const Routing& routing, const Wiring& wiring, Visit visit) {
  using State = LegTracer::State;
  const Intermediates intermediates = routing.traits().intermediates;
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
