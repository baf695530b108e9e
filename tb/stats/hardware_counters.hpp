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
    fabric.topology().for_each_link([&](Address from, const Wire& wire) {
      before_.push_back({fabric_.flits_sent(from), buffers_at(wire.to).held});
    });
  }

  HardwareStats read() const {
    HardwareStats stats;
    stats.links.reserve(before_.size());
    fabric_.topology().for_each_link([&](Address from, const Wire& wire) {
      const LinkCounts before = before_[stats.links.size()];
      const BufferUse buffers = buffers_at(wire.to);
      stats.links.push_back({from, wire.to.router, fabric_.flits_sent(from) - before.sent, buffers,
                             std::int64_t{buffers.held} - before.held});
    });
    for (RouterId id = 0; id < fabric_.topology().routers(); ++id)
      stats.stalls.push_back(fabric_.bufferless() ? Stalls{} : fabric_.router(id).stalls());
    stats.deflections = deflections() - deflections_before_;
    return stats;
  }

 private:
  struct LinkCounts {
    std::uint64_t sent;
    FlitCount held;
  };

  BufferUse buffers_at(Address input) const {
    return fabric_.bufferless() ? BufferUse{}
                                : fabric_.router(input.router).inputs().use(input.port, fabric_.now());
  }

  std::uint64_t deflections() const {
    std::uint64_t total = 0;
    for (RouterId id = 0; fabric_.bufferless() && id < fabric_.topology().routers(); ++id)
      total += fabric_.deflection_switch(id).deflections();
    return total;
  }

  const Fabric& fabric_;
  std::uint64_t deflections_before_;
  std::vector<LinkCounts> before_;
};

}  // namespace flitwave
