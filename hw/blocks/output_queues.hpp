// The output queues: a FIFO for each output VC, between the crossbar and the link.
//
// A queue feeds the VC of the same number downstream, and holds that VC's credits. In each cycle an output
// picks one flit among those that have a credit: of the traffic class that is due, the one that crossed
// first.
#pragma once

#include <vector>

#include "flitwave/hw/core/counters.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/link/credit_counters.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class OutputQueues {
 public:
  /// A flit takes its place as it wins the switch, and can leave once the core has reached the step
  /// `crossed`.
  struct Entry {
    Flit flit;
    CoreStep crossed = 0;
  };

  struct Pick {
    Port port;
    Vc vc;
  };

  /// `downstream_depths` is as for CreditCounters. `rates` has an entry for each port, or none if no link is
  /// slow.
  OutputQueues(std::span<const FlitCount> downstream_depths, std::span<const double> rates,
               const RouterParams& params, const PacketPool& packets);

  void push(Port port, const Entry& entry, Cycle now);

  /// Picks this cycle's flits, among those that have crossed by `step`.
  std::span<const Pick> pick(CoreStep step, Cycle now, Stalls& stalls);

  /// Sends a flit that was picked, and returns it.
  Flit send(Pick pick, Cycle now);

  /// The room that a head needs downstream.
  FlitCount room_needed(const Flit& head) const {
    return params_.moves_whole_packets() ? packets_[head.packet].message.flits : 1;
  }

  bool has_credit(Port port, Vc vc) const {
    const Flit& front = queue(port, vc).front().flit;
    return front.head() ? credits_.free_with_room(port, bit(vc), room_needed(front)) != 0
                        : credits_.can_send(port, vc);
  }

  const Fifo<Entry>& queue(Port port, Vc vc) const { return queues_[std::size_t{port} * params_.vcs + vc]; }
  VcMask occupied(Port port) const { return ports_[port].occupied; }
  bool empty() const { return busy_.empty(); }
  CreditCounters& credits() { return credits_; }
  const CreditCounters& credits() const { return credits_; }

  BufferUse use(Port port, Cycle now) const { return ports_[port].held.use(now); }
  void clear_counters(Cycle now);
  void reset();

 private:
  struct OutputPort {
    VcMask occupied = 0;
    BufferGauge held;
  };

  Fifo<Entry>& queue_of(Port port, Vc vc) { return queues_[std::size_t{port} * params_.vcs + vc]; }
  VcMask keep_class_that_is_due(Port port, VcMask able) const;

  const RouterParams& params_;
  const PacketPool& packets_;
  CreditCounters credits_;
  std::vector<Fifo<Entry>> queues_;
  std::vector<OutputPort> ports_;
  std::vector<Port> busy_;  // the ports that hold a flit
  std::vector<Pick> picks_;
  std::vector<Pacer> pacers_;          // per port, if some link is slow
  std::vector<ClassArbiter> classes_;  // per port, if there are traffic classes
};

}  // namespace flitwave
