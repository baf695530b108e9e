// Measures packets over a window: those created in it for latency, and flits delivered in it for throughput.
#pragma once

#include <vector>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

class Measurement {
 public:
  /// A finite workload's window has no end.
  Measurement(const Traffic& traffic, const FabricParams& fabric, Window window);

  void packet_drawn(const Message& message);
  void packet_dropped(const Message& message, Tally TrafficStats::*count);
  void flit_injected(Cycle now) { injected_flits_ += window_.contains(now) ? 1 : 0; }

  void flit_delivered(const Message& message, Cycle now) {
    if (!window_.contains(now)) return;
    ++accepted_by_source_[message.source];
    ++accepted_by_flow_[flow_of(message)];
  }

  /// Returns whether the packet is a measured one.
  bool packet_delivered(const Packet& packet, Cycle now);

  /// Ends the window, early if need be, and counts the measured packets that are still at their sources.
  void close(Cycle now, const Workload& workload);

  /// These need a closed window.
  bool all_delivered() const {
    return results_.all.latency.count() + results_.all.unroutable.packets + results_.all.lost.packets ==
           results_.all.created.packets;
  }
  bool sources_fell_behind() const;
  Results results() const;

 private:
  void record(TrafficStats& stats, const Packet& packet, PathCost shortest, Cycle now) const;

  const Traffic& traffic_;
  const Routing& routing_;
  bool may_detour_;
  Window window_;
  bool closed_ = false;
  Results results_;
  std::uint64_t injected_flits_ = 0;
  std::vector<Tally> created_by_flow_;
  std::vector<std::uint64_t> accepted_by_flow_;
  std::vector<std::uint64_t> accepted_by_source_;
};

}  // namespace flitwave
