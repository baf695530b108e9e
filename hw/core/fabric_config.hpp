// What every switch and terminal of a fabric is built from. It never changes.
#pragma once

#include <cstdint>
#include <memory>

#include "flitwave/hw/core/router_params.hpp"
#include "flitwave/models/routing/vc_map.hpp"

namespace flitwave {

struct FabricConfig {
  FabricConfig(std::shared_ptr<const Routing> algorithm, const RouterParams& params,
               std::uint64_t routing_seed)
      : routing(std::move(algorithm)),
        router(params),
        seed(routing_seed),
        vc_map(router.vcs, router.all_vc_sets(), router.vc_classes(*routing)),
        core_clock(router.core_clock(topology())) {}

  const Topology& topology() const { return routing->topology(); }

  std::shared_ptr<const Routing> routing;
  RouterParams router;
  std::uint64_t seed;
  VcMap vc_map;
  CoreClock core_clock;
};

}  // namespace flitwave
