// Reads the switches' counters over a window.
#pragma once

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

class HardwareCounters {
 public:
  /// Starts the window.
  explicit HardwareCounters(Fabric& fabric) : fabric_(fabric) {
    for (RouterId id = 0; id < fabric.topology().routers(); ++id) fabric.router(id).clear_counters();
    fabric.topology().for_each_link(
        [&](Address from, const Wire&) { flits_before_.push_back(flits_from(from)); });
  }

  HardwareStats read() const {
    HardwareStats stats;
    stats.links.reserve(flits_before_.size());
    fabric_.topology().for_each_link([&](Address from, const Wire& wire) {
      stats.links.push_back({from, wire.to.router, flits_from(from) - flits_before_[stats.links.size()],
                             fabric_.router(wire.to.router).inputs().use(wire.to.port, fabric_.now())});
    });
    for (RouterId id = 0; id < fabric_.topology().routers(); ++id)
      stats.stalls.push_back(fabric_.router(id).stalls());
    return stats;
  }

 private:
  std::uint64_t flits_from(Address from) const {
    return fabric_.router(from.router).crossbar().flits(from.port);
  }

  const Fabric& fabric_;
  std::vector<std::uint64_t> flits_before_;
};

}  // namespace flitwave
