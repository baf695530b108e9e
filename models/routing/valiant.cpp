// Valiant's routing: every packet goes by way of a uniformly random router.
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/two_phase.hpp"

namespace flitwave {

std::unique_ptr<Routing> make_valiant_routing(const std::shared_ptr<const Topology>& topology,
                                              const RoutingParams& params) {
  return std::make_unique<TwoPhaseRouting>(topology, params, Intermediates::always);
}

}  // namespace flitwave
