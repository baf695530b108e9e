// The output queues: a FIFO for each output VC, between the crossbar and the link.
//
// A queue feeds the VC of the same number downstream, and holds that VC's credits. In each cycle an output
// picks one flit among those that have a credit: of the traffic class that is due, the one that crossed
// first.
#pragma once

#include <array>
#include <vector>

#include "flitwave/hw/core/buffered_flit.hpp"
#include "flitwave/hw/core/counters.hpp"
#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/core/queue_pool.hpp"
#include "flitwave/hw/link/credit_counters.hpp"

namespace flitwave {

class OutputQueues {
 public:
  /// `downstream_depths` is as for CreditCounters. `rates` has an entry for each port, or none if no link is
  /// slow.
  OutputQueues(std::span<const FlitCount> downstream_depths, std::span<const double> rates,
               const RouterParams& params, const PacketPool& packets, QueuePool<OutputFlit>& pool);

  void push(Port port, Flit flit, CoreStep crossed, Cycle now);

  /// Picks this cycle's flits, among those that have crossed by `step`. Each pick is an `output` and a `vc`,
  /// and `room` needs a place for each port.
  std::span<const Crossing> pick(CoreStep step, Cycle now, Crossing* room, Stalls& stalls) const;

  /// Sends a flit that was picked, and returns it.
  Flit send(Port port, Vc vc, Cycle now);

  /// The room that a head needs downstream.
  FlitCount room_needed(const Flit& head) const {
    return params_.moves_whole_packets() ? packets_[head.packet].message.flits : 1;
  }

  bool has_credit(Port port, Vc vc) const {
    const Flit& flit = front(port, vc).flit;
    return flit.head() ? credits_.free_with_room(port, bit(vc), room_needed(flit)) != 0
                       : credits_.can_send(port, vc);
  }

  FlitCount flits(Port port, Vc vc) const { return queue(port, vc).size(); }

  /// The flits of all of a port's queues that have crossed by `step`.
  FlitCount flits_crossed(Port port, CoreStep step) const;

  const OutputFlit& front(Port port, Vc vc) const { return pool_.front(queue(port, vc)); }
  VcMask occupied(Port port) const { return ports_[port].occupied; }
  std::uint32_t flits() const { return flits_; }
  CreditCounters& credits() { return credits_; }
  const CreditCounters& credits() const { return credits_; }

  BufferUse use(Port port, Cycle now) const { return ports_[port].held.use(now); }
  void clear_counters(Cycle now);
  void reset();

  void prefetch(Port port) const {
    prefetch_lines(&ports_[port]);
    prefetch_lines(&queue(port, 0));
    credits_.prefetch(port);
  }

 private:
  struct OutputPort {
    VcMask occupied = 0;
    BufferGauge held;
  };

  PooledQueue& queue(Port port, Vc vc) const { return queues_[std::size_t{port} * credits_.vcs() + vc]; }
  std::optional<Vc> pick_at(Port port, CoreStep step, Cycle now, Stalls& stalls) const;
  VcMask keep_class_that_is_due(Port port, VcMask able) const;

  std::uint32_t flits_ = 0;
  std::array<std::uint64_t, kMaxPorts / 64> busy_{};  // the ports that hold a flit
  FixedArray<PooledQueue> queues_;
  FixedArray<OutputPort> ports_;
  QueuePool<OutputFlit>& pool_;
  CreditCounters credits_;
  const RouterParams& params_;
  const PacketPool& packets_;
  std::vector<Pacer> pacers_;          // per port, if some link is slow
  std::vector<ClassArbiter> classes_;  // per port, if there are traffic classes
};

}  // namespace flitwave
