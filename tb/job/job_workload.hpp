// Runs a job on the terminals: cuts its messages into packets, and tells it when they leave and arrive.
//
// A NIC sends one message after another, and a rank's NICs take turns by the packet. The packets of a send
// have the ids label, label + stride, ..., where the stride is one more than the job's highest label.
#pragma once

#include <unordered_map>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/models/core/fifo.hpp"
#include "flitwave/tb/job/executor.hpp"
#include "flitwave/tb/job/job_plan.hpp"

namespace flitwave {

class JobWorkload final : public Workload {
 public:
  /// The plan must outlive the workload. The results count its packets as those of `flow`.
  JobWorkload(const JobPlan& plan, const FabricParams& fabric, TrafficClassId traffic_class,
              std::size_t flow);

  Cycle due(TerminalId terminal, VcSet set) const override {
    return set == set_ && !nics_[terminal].empty() ? 0 : kNever;
  }
  Message take(TerminalId terminal, VcSet set) override;
  std::span<const TerminalId> delivered(const Message& message, Cycle now) override;
  std::span<const TerminalId> dropped(const Message& message, Cycle now) override;
  void count_unsent(std::span<Tally> flows) const override;

  Cycle next_event() const { return executor_.next_event(); }

  /// Call after the arrivals of the cycle. Returns the terminals that have new messages to send.
  std::span<const TerminalId> advance(Cycle now);

  /// The tail of a packet, of the job or not, has left its terminal.
  void injected(const Message& message, Cycle now);

  bool owns(const Message& message) const { return flow_of(message) == flow_; }
  bool finished() const { return executor_.finished(); }

  /// The cycle in which the job finished or, until it has, that of the latest `advance`.
  Cycle now() const { return now_; }

  /// Throws InputError if the job waits for something that will never happen.
  void require_progress() const;

  /// For how long the job has had packets to send or in the fabric, and none of them has arrived.
  Cycle starved_for() const { return now_ - last_fed_; }

  /// No packet of the job has this id or a higher one.
  PacketId first_free_id() const { return stride_ * most_packets_; }

  PacketId last_packet(const Operation& send) const {
    return send.label + (plan_.packets_of(send.amount) - 1) * stride_;
  }

  const JobPlan& plan() const { return plan_; }
  std::span<const OperationOutcome> outcomes() const { return executor_.outcomes(); }
  Cycle slot_cycles() const { return slot_cycles_; }

 private:
  struct Nic {
    std::uint8_t number = 0;
    Fifo<OperationId> sends;
    std::uint64_t packets_taken = 0;  // of the first send
  };

  /// A message of which some packets are yet to arrive, or which waits for an earlier one. Packets may pass
  /// each other in the fabric, but the messages from one NIC to one rank arrive in order.
  struct Transit {
    std::uint64_t awaited = 0;  // packets, and one more for an earlier message
    OperationId follower = kNoOperation;
    bool sent = false;
    bool damaged = false;
  };

  /// Ends a send in the next cycle, if this is its last packet; only once, as it may be lost after it left.
  void end_send_after(const Message& message, Cycle now);

  /// One thing fewer is awaited. With none left the message arrives, and so may those that waited for it.
  void count_down(OperationId send, Cycle now);

  const JobPlan& plan_;
  std::size_t flow_;
  VcSet set_;
  Cycle slot_cycles_;
  Executor executor_;
  Cycle now_ = 0;
  Cycle last_fed_ = 0;              // the latest cycle in which a packet arrived, or no message was out
  std::uint64_t messages_out_ = 0;  // that have started and not arrived
  PacketId stride_ = 1;
  std::uint64_t most_packets_ = 1;
  std::vector<std::vector<Nic>> nics_;  // per terminal, those with something to send, in turn
  std::unordered_map<OperationId, Transit> transits_;
  std::unordered_map<std::uint64_t, OperationId> latest_;  // in transit, by source, NIC and destination
  std::vector<TerminalId> woken_;
};

}  // namespace flitwave
