// Measures each output's congestion for the routing unit: the flits here that are routed to it, plus the
// flits held downstream.
//
// A credit cannot be back until a credit loop after its flit left, however idle the far end is. Counting
// those would make every long link look congested, so CongestionSignal::queued leaves them out.
#pragma once

#include <span>
#include <vector>

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/link/credit_counters.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class CongestionMeter {
 public:
  CongestionMeter(std::span<const Delay> credit_loops, unsigned input_vcs, CongestionSignal signal)
      : outputs_(credit_loops.size()), routed_packet_(input_vcs), signal_(signal) {
    for (std::size_t port = 0; port < outputs_.size(); ++port)
      outputs_[port].credit_loop = credit_loops[port];
  }

  FlitCount flits(Port port, const CreditCounters& credits, Cycle now) {
    Output& output = outputs_[port];
    forget_old_sends(output, now);
    const auto in_loop = static_cast<FlitCount>(output.recent_sends.size());
    return output.waiting + credits.unreturned(port) - in_loop;
  }

  void packet_routed(const InputVc& vc, PacketSlot packet, FlitCount packet_flits) {
    routed_packet_[vc.index()] = packet;
    outputs_[vc.output()].waiting += std::min(vc.count(), packet_flits);
  }

  /// A later flit of a packet that is already routed adds to its output's queue.
  void flit_arrived(const InputVc& vc, const Flit& flit) {
    const bool follows_head = routed_packet_[vc.index()] == flit.packet;
    const bool is_body = !flit.head();
    const bool is_routed = vc.state() != VcState::idle;
    outputs_[vc.output()].waiting += follows_head & is_body & is_routed;  // && would mispredict
  }

  void flit_sent(Port port, Cycle now) {
    Output& output = outputs_[port];
    --output.waiting;
    if (signal_ == CongestionSignal::credits) return;
    if (output.recent_sends.full()) forget_old_sends(output, now);
    output.recent_sends.push(now);
  }

  void reset() {
    for (Output& output : outputs_) {
      output.waiting = 0;
      output.recent_sends.clear();
    }
  }

 private:
  struct alignas(kCacheLine) Output {
    FlitCount waiting = 0;  // flits here that are routed to it
    Delay credit_loop = 0;
    Fifo<Cycle> recent_sends;  // when each flit left whose credit cannot be back yet
  };

  static void forget_old_sends(Output& output, Cycle now) {
    Fifo<Cycle>& sends = output.recent_sends;
    while (!sends.empty() && sends.front() + output.credit_loop <= now) sends.pop();
  }

  std::vector<Output> outputs_;
  std::vector<PacketSlot> routed_packet_;  // per input VC
  CongestionSignal signal_;
};

}  // namespace flitwave
