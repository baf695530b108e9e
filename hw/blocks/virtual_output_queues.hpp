// Input buffers in which each VC's flits are sorted into a queue for each output, so that a packet waits only
// behind those that go its way. The queues of one VC share its buffer and its credits.
//
// A switch has ports * ports * VCs such queues, and nearly all are empty, so only those in use are kept.
#pragma once

#include <optional>
#include <vector>

#include "flitwave/hw/blocks/shared_buffer.hpp"
#include "flitwave/hw/core/counters.hpp"
#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/link/ports.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class VirtualOutputQueues {
 public:
  /// A packet, from its head's arrival until its tail leaves.
  struct Entry {
    PacketSlot packet = 0;
    FlitCount length = 0;
    FlitCount arrived = 0;
    FlitCount sent = 0;
    Cycle ready_at = 0;  // the first cycle in which its head may bid
    VcMask allowed_vcs = 0;
  };

  struct Queue {
    Crossing crossing;
    std::optional<Vc> output_vc;  // of the front packet, once its head has won the switch
    FlitCount flits = 0;
    Fifo<Entry> packets;

    const Entry& front() const { return packets.front(); }

    /// The queue must hold a flit.
    Flit front_flit() const {
      return {front().packet, static_cast<std::uint16_t>(front().sent), crossing.vc,
              flit_kind(front().sent, front().length)};
    }
  };

  /// `depths` gives each port's own flits per VC, 0 if it is unconnected; its VCs share `shared_flits` more.
  VirtualOutputQueues(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits);

  void connect(Port port, CreditPort upstream) { ports_[port].upstream = upstream; }

  /// Counts a flit into its VC's buffer, before it has a queue. False if there is no room.
  [[nodiscard]] bool admit(Port port, Vc vc, Cycle now);

  /// Queues an admitted flit: a head by its route, and any other behind it. Both return the packet's entry,
  /// and throw CheckError unless the flit is the next of its VC.
  Entry& push_head(const Crossing& route, const Flit& head, const Entry& packet);
  Entry& push_body(Port port, const Flit& flit);

  /// The output of the packet that is arriving on a VC, or of the one before.
  Port latest_output(Port port, Vc vc) const { return vcs_[index_of(port, vc)].latest_output; }

  /// The queues that hold a packet, in no order. They move when a packet arrives or leaves.
  std::span<const Queue> queues(Port port) const {
    return std::span(ports_[port].queues).first(ports_[port].in_use);
  }
  Queue& queue(Port port, Vc vc, Port output) { return *find(port, vc, output); }

  /// Whether the rest of the front packet is sure to find room, even if the VC's other packets stay. Until
  /// then it must not take an output VC, or that VC would wait for the other packets' outputs, and might
  /// deadlock.
  bool can_finish(const Queue& queue) const {
    const Entry& packet = queue.front();
    return packet.arrived == packet.length ||
           flits(queue.crossing.index) - (packet.arrived - packet.sent) < ports_[queue.crossing.input].depth;
  }

  /// Removes the front flit and returns its credit upstream.
  void pop(Queue& queue, Cycle now);

  Port ports() const { return static_cast<Port>(ports_.size()); }
  VcIndex index_of(Port port, Vc vc) const { return static_cast<VcIndex>(port * shared_.vcs + vc); }
  FlitCount flits(VcIndex index) const { return vcs_[index].flits; }
  FlitCount vc_capacity(Port port) const { return shared_.vc_capacity(ports_[port].depth); }
  bool empty() const { return flits_ == 0; }

  BufferUse use(Port port, Cycle now) const { return ports_[port].held.use(now); }
  void clear_counters(Cycle now);
  void reset();

 private:
  struct PortState {
    std::vector<Queue> queues;  // those beyond `in_use` are kept for their memory
    std::size_t in_use = 0;
    FlitCount depth = 0;
    BufferGauge held;
    CreditPort upstream;
  };

  struct VcBuffer {
    FlitCount flits = 0;
    Port latest_output = 0;
    bool mid_packet = false;
  };

  Queue* find(Port port, Vc vc, Port output);
  Entry& count_arrival(Queue& queue, const Flit& flit);

  std::vector<PortState> ports_;
  std::vector<VcBuffer> vcs_;
  SharedBuffer shared_;
  std::uint64_t flits_ = 0;
};

}  // namespace flitwave
