// What every switch and terminal of a fabric is built from. It never changes.
#pragma once

#include <cstdint>
#include <memory>

#include "flitwave/hw/core/router_params.hpp"

namespace flitwave {

struct FabricConfig {
  FabricConfig(std::shared_ptr<const Routing> algorithm, const RouterParams& params,
               std::uint64_t routing_seed)
      : routing(std::move(algorithm)),
        router(params),
        seed(routing_seed),
        vc_map(router.vc_map(*routing)),
        fixed_lanes(topology().path_traits().fixed_lanes),
        adaptive_classes(
            routing->traits().escape_classes == 0 ? 0 : ~bit_range(0, routing->traits().escape_classes)),
        core_clock(router.core_clock(topology())),
        core(router) {
    if (!router.has_output_queues() || router.output_fifo_flits) return;
    core.shared_flits = 0;
    core.wait_for_tail_credit = false;
    if (router.queueing == Queueing::output) core.pipeline.route = core.pipeline.vc_alloc = 0;
  }

  const Topology& topology() const { return routing->topology(); }

  std::shared_ptr<const Routing> routing;
  RouterParams router;
  std::uint64_t seed;
  VcMap vc_map;
  bool fixed_lanes;            // see PathTraits
  ClassMask adaptive_classes;  // those from which a packet may escape; none unless the routing has escape VCs
  CoreClock core_clock;

  /// The router as its input-queued core sees it. With output queues, the shared pool and the wait for a
  /// tail's credit concern only the links behind them, and Queueing::output allocates as a flit arrives.
  RouterParams core;
};

}  // namespace flitwave
