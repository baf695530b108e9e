// The steps that every way of choosing a route shares.
#pragma once

#include "flitwave/models/routing/route_selector.hpp"

namespace flitwave {

/// The index below `count` with the lowest key, drawn uniformly among ties.
template <class KeyOf>
unsigned lowest_with_random_ties(unsigned count, Random& random, KeyOf key_of) {
  unsigned best = 0;
  unsigned ties = 1;
  auto best_key = key_of(0);
  for (unsigned index = 1; index < count; ++index) {
    const auto key = key_of(index);
    if (key < best_key) {
      best = index;
      best_key = key;
      ties = 1;
    } else if (key == best_key && random.below(++ties) == 0) {
      best = index;
    }
  }
  return best;
}

/// Takes the least congested of a route's parallel links.
inline Decision take_route(const Route& route, Congestion& congestion, Random& random) {
  const Hop& hop = route.hop;
  const auto queued = [&](unsigned link) { return congestion.flits(static_cast<Port>(hop.port + link)); };
  const unsigned link = hop.links == 1 ? 0 : lowest_with_random_ties(hop.links, random, queued);
  return {static_cast<Port>(hop.port + link), hop.delay, route.classes};
}

/// The mean of reading(Port) over the parallel links of a hop, which is the cycles that they take to drain.
double drain_time(const Hop& hop, auto reading) {
  double flits = 0;
  for (unsigned link = 0; link < hop.links; ++link) flits += reading(static_cast<Port>(hop.port + link));
  return flits / hop.links;
}

}  // namespace flitwave
