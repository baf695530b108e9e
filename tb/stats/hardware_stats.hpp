// Gathers the switches' counters into the tables of the results.
#pragma once

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

/// Covers the cycles since Fabric::clear_counters.
inline HardwareStats read_hardware_stats(const Fabric& fabric) {
  HardwareStats stats{.deflects = fabric.config().router.traits().deflects};
  std::vector<SwitchCounters> routers;
  for (RouterId id = 0; id < fabric.topology().routers(); ++id) {
    const SwitchCounters& counters = routers.emplace_back(fabric.router(id).counters());
    stats.stalls.push_back(counters.stalls);
    stats.deflections += counters.deflections;
  }
  fabric.topology().for_each_link([&](Address from, const Wire& wire) {
    stats.links.push_back({from, wire.to.router, routers[from.router].flits_sent[from.port],
                           routers[wire.to.router].inputs[wire.to.port]});
  });
  return stats;
}

}  // namespace flitwave
