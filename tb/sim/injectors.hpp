// Feeds a workload to the terminals, waking each in the cycle in which it has a packet to send. A packet
// that faults have left without a path is counted and dropped there.
#pragma once

#include <functional>
#include <queue>
#include <span>
#include <vector>

#include "flitwave/hw/terminal/terminals.hpp"
#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/tb/job/job_workload.hpp"
#include "flitwave/tb/stats/measurement.hpp"
#include "flitwave/tb/stats/watcher.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

class Injectors final : public TerminalClient {
 public:
  /// A workload that knows nothing of VC sets is given `only_set`. If there is a `job`, it is the
  /// workload or a part of it.
  Injectors(Terminals& terminals, const Topology& topology, unsigned vc_sets, std::optional<VcSet> only_set,
            Workload& workload, JobWorkload* job, std::vector<Measurement>& measurements,
            std::span<Watcher* const> watchers);

  /// The next cycle in which a sleeping terminal or the job must wake, or kNever.
  Cycle next_wake() const { return std::min(next_alarm(), job_ != nullptr ? job_->next_event() : kNever); }

  /// Hashes every delivery so far and its cycle, measured or not.
  std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  void flit_delivered(const Packet& packet, bool tail, Cycle now) override;
  void begin_sending(Cycle now) override;
  std::optional<Message> next_message(TerminalId terminal, VcSet set, Cycle now) override;
  void flit_injected(const Packet& packet, Flit flit, Cycle now) override;
  RouterId intermediate_of(const Message& message) override { return workload_.intermediate_of(message); }
  void packet_lost(const Packet& packet, Cycle now) override {
    drop(packet.message, &TrafficStats::lost, now);
  }
  void drop(const Message& message, Tally TrafficStats::*count, Cycle now);
  Cycle due(TerminalId terminal, VcSet set) const {
    return only_set_.value_or(set) == set ? workload_.due(terminal, set) : kNever;
  }
  Cycle next_alarm() const { return alarms_.empty() ? kNever : alarms_.top().first; }
  void set_alarm(TerminalId terminal, VcSet set, Cycle at);

  using Alarm = std::pair<Cycle, TerminalId>;

  Terminals& terminals_;
  Connectivity connected_;
  unsigned vc_sets_;
  std::optional<VcSet> only_set_;
  Workload& workload_;
  JobWorkload* job_;
  std::vector<Measurement>& measurements_;  // the first is of the current window
  std::span<Watcher* const> watchers_;
  std::uint64_t fingerprint_ = 0;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  std::vector<Cycle> latest_alarm_;  // per terminal and VC set, to avoid setting an alarm twice
};

}  // namespace flitwave
