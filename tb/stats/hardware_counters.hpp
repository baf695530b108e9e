// Reads the switches' counters over a window.
#pragma once

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

class HardwareCounters {
 public:
  /// Starts the window.
  explicit HardwareCounters(Fabric& fabric) : fabric_(fabric), deflections_before_(deflections()) {
    for (RouterId id = 0; !fabric.bufferless() && id < fabric.topology().routers(); ++id)
      fabric.router(id).clear_counters();
    fabric.topology().for_each_link(
        [&](Address from, const Wire&) { flits_before_.push_back(fabric_.flits_sent(from)); });
  }

  HardwareStats read() const {
    HardwareStats stats;
    stats.links.reserve(flits_before_.size());
    fabric_.topology().for_each_link([&](Address from, const Wire& wire) {
      stats.links.push_back(
          {from, wire.to.router, fabric_.flits_sent(from) - flits_before_[stats.links.size()],
           fabric_.bufferless() ? BufferUse{}
                                : fabric_.router(wire.to.router).inputs().use(wire.to.port, fabric_.now())});
    });
    for (RouterId id = 0; id < fabric_.topology().routers(); ++id)
      stats.stalls.push_back(fabric_.bufferless() ? Stalls{} : fabric_.router(id).stalls());
    stats.deflections = deflections() - deflections_before_;
    return stats;
  }

 private:
  std::uint64_t deflections() const {
    std::uint64_t total = 0;
    for (RouterId id = 0; fabric_.bufferless() && id < fabric_.topology().routers(); ++id)
      total += fabric_.deflection_switch(id).deflections();
    return total;
  }

  const Fabric& fabric_;
  std::uint64_t deflections_before_;
  std::vector<std::uint64_t> flits_before_;
};

}  // namespace flitwave
