// What the switches and terminals of one fabric share.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "flitwave/hw/link/packet.hpp"
#include "flitwave/hw/link/wires.hpp"
#include "flitwave/hw/router/allocation.hpp"
#include "flitwave/hw/router/router_params.hpp"
#include "flitwave/models/routing/vc_map.hpp"

namespace flitwave {

class Switch;

struct FabricContext {
  FabricContext(std::shared_ptr<const Routing> algorithm, const RouterParams& router,
                std::uint64_t routing_seed, Wires& fabric_wires)
      : routing(std::move(algorithm)),
        params(router),
        seed(routing_seed),
        wires(fabric_wires),
        vc_map(params.vcs, params.vc_sets, params.vc_classes(*routing)),
        selector(*routing) {}

  /// Runs `work`, and reports a check that fails in it as a fault of this router.
  template <class Work>
  void guard(RouterId router, Work work) const {
    try {
      work();
    } catch (const CheckFailure& failure) {
      on_fault({failure.check, {router, failure.port}, wires.now()});
    }
  }

  std::shared_ptr<const Routing> routing;
  RouterParams params;
  std::uint64_t seed;
  Wires& wires;
  VcMap vc_map;
  RouteSelector selector;
  PacketPool packets;
  bool crowded = false;         // most switches are awake, so that prefetching saves more than it costs
  bool receivers_busy = false;  // a slow terminal has flits yet to take, so a still fabric is not stuck
  std::array<Switch*, 3> ran_lately{};  // in reset; the latest first

  AllocationScratch scratch;
  std::function<void(const Fault&)> on_fault;
};

}  // namespace flitwave
