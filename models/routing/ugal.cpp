// UGAL: the source router weighs the direct path against detours by way of a few intermediates.
#include <algorithm>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/two_phase.hpp"

namespace flitwave {
namespace {

class Ugal final : public TwoPhaseRouting {
 public:
  Ugal(const std::shared_ptr<const Topology>& topology, const RoutingParams& params)
      : TwoPhaseRouting(topology, params, Intermediates::when_lighter),
        candidates_(resolve_candidates(params.candidates, *topology)) {}

  void offer_intermediates(RouterId here, RouterId destination, Random& random,
                           std::vector<RouterId>& offers) const override {
    if (candidates_ != CandidateSet::random) offer_neighbours(here, destination, offers);
    if (candidates_ == CandidateSet::neighbours) return;
    for (unsigned drawn = 0; drawn < params().candidate_count; ++drawn) {
      offers.push_back(draw_intermediate(here, random));
    }
  }

 private:
  void offer_neighbours(RouterId here, RouterId destination, std::vector<RouterId>& offers) const {
    const unsigned distance = shortest(here, destination).hops;
    const std::span<const RouterId> pool = topology().intermediates(here);
    RouterId previous = kNoRouter;  // parallel links sit on adjacent ports
    for (Port port = 0; port < topology().ports(here); ++port) {
      const Wire wire = topology().output({here, port});
      if (!wire.to_router() || wire.to.router == previous) continue;
      previous = wire.to.router;
      if (!pool.empty() && !std::ranges::binary_search(pool, previous)) continue;
      if (shortest(previous, destination).hops >= distance) offers.push_back(previous);
    }
  }

  CandidateSet candidates_;
};

}  // namespace

/// Where link delays differ, a detour by a neighbour can avoid a slow link. Where they are
/// equal, such short detours would only crowd out the random ones, which spread the load.
CandidateSet resolve_candidates(CandidateSet candidates, const Topology& topology) {
  if (candidates != CandidateSet::automatic) return candidates;
  Delay previous = 0;
  bool equal = true;
  topology.for_each_link([&](Address, const Wire& wire) {
    equal = equal && (previous == 0 || wire.delay == previous);
    previous = wire.delay;
  });
  return equal ? CandidateSet::random : CandidateSet::both;
}

std::unique_ptr<Routing> make_ugal_routing(const std::shared_ptr<const Topology>& topology,
                                           const RoutingParams& params) {
  return std::make_unique<Ugal>(topology, params);
}

}  // namespace flitwave
