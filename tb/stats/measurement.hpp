// Measures packets over a window: those created in it for latency, and flits delivered in it for throughput.
#pragma once

#include <vector>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/stats/backlog.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

class Measurement {
 public:
  /// A finite workload's window has no end.
  Measurement(const Traffic& traffic, const FabricParams& fabric, Window window);

  Window window() const { return window_; }

  /// A copy whose window is twice as long. Take it at the end of the window, before closing.
  Measurement doubled() const;

  void packet_drawn(const Message& message, Cycle now);
  void packet_dropped(const Message& message, Tally TrafficStats::*count, Cycle now);
  void packet_delivered(const Packet& packet, Cycle now);

  void flit_delivered(const Message& message, Cycle now) {
    if (!window_.contains(now)) return;
    ++accepted_by_source_[message.source];
    update(flow_of(message), [](TrafficStats& stats) { ++stats.accepted_flits; });
  }

  /// Leaves out what is created or accepted from this cycle on, as when a job has ended.
  void end_window(Cycle at) { window_.until = at; }

  /// Ends the window, early if need be, and counts the measured packets that are still at their sources.
  void close(const Fabric& fabric, const Workload& workload);
  bool closed() const { return closed_; }

  /// These need a closed window.
  bool all_delivered() const { return results_.all.undelivered() == 0; }
  const Results& results() const { return results_; }
  const Backlog& backlog() const { return backlog_; }
  Results take_results() && { return std::move(results_); }

 private:
  /// Changes the statistics of all traffic, and those of the flow if flows are reported.
  void update(std::size_t flow, auto change) {
    change(results_.all);
    if (!results_.flows.empty()) change(results_.flows[flow]);
  }

  void count_created(const Message& message);
  std::uint64_t least_accepted_flits() const;

  const Traffic* traffic_;
  const Routing* routing_;
  bool may_detour_;
  bool finite_;
  Window window_;
  bool closed_ = false;
  Results results_;
  Backlog backlog_;
  std::vector<std::uint64_t> accepted_by_source_;
};

}  // namespace flitwave
