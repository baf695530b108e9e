// The sender's view of the buffers downstream: for each output VC, its credits and whether it is free.
//
// A VC spends its own credits first and then borrows from its port's shared pool, so its own buffer is a
// reserve that no other VC can take. It is free again once a tail has left, or, when waiting for the tail
// credit, once all its credits are back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "flitwave/hw/link/check.hpp"
#include "flitwave/hw/link/taps.hpp"
#include "flitwave/hw/router/router_params.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

class CreditCounters {
 public:
  /// `depths` gives each port's own flits per VC downstream, 0 if it is unconnected.
  CreditCounters(std::span<const FlitCount> depths, const RouterParams& params);

  Port ports() const { return port_count_; }
  bool connected(Port port) const { return port < port_count_ && ports_[port].depth > 0; }
  VcMask free_vcs(Port port) const { return ports_[port].free; }

  /// Credits are negative while a VC borrows.
  OutputVc& output_vc(Port port, Vc vc) const { return vcs_[index_of(port, vc)]; }
  std::span<OutputVc> output_vcs(Port port) const { return {&output_vc(port, 0), vcs_per_port_}; }

  /// Has the links tell the receiver of every credit, or only of those that take more than counting.
  void hear_of_all(bool all);

  /// Whether a VC can send just when it has a credit of its own, and is free just when its tail has left.
  bool plain() const { return promised_ == nullptr; }

  /// Flits that could be promised to this VC now.
  FlitCount room(Port port, Vc vc) const {
    return static_cast<FlitCount>(std::max(output_vc(port, vc).credits, 0)) + ports_[port].shared_free;
  }

  bool can_send(Port port, Vc vc) const {
    return output_vc(port, vc).credits > 0 || ports_[port].shared_free + promised(port, vc) > 0;
  }

  /// Flits sent whose credits are not yet back.
  FlitCount unreturned(Port port, Vc vc) const {
    return ports_[port].depth - static_cast<FlitCount>(output_vc(port, vc).credits) - promised(port, vc);
  }

  FlitCount unreturned(Port port) const {
    FlitCount flits = 0;
    for (Vc vc = 0; vc < vcs_per_port_; ++vc) flits += unreturned(port, vc);
    return flits;
  }

  /// Since reset.
  std::uint64_t flits_sent(Port port) const {
    std::uint64_t flits = 0;
    for (const OutputVc& each : output_vcs(port)) flits += each.flits_sent;
    return flits;
  }

  /// Whether the VC holds any of the shared pool.
  bool borrows(Port port, Vc vc) const { return output_vc(port, vc).credits < 0; }

  void acquire(Port port, Vc vc) { ports_[port].free &= ~bit(vc); }

  /// Sets room aside for a whole packet.
  void promise(Port port, Vc vc, FlitCount flits);

  /// `own` is the VC's record, which the caller has to hand.
  void send(Port port, Vc vc, OutputVc& own, bool tail) {
    if (!plain()) [[unlikely]] {
      return send_by_other_rules(port, vc, tail);
    }
    require(own.credits > 0, Check::credit_underflow, port);
    --own.credits;
    ports_[port].free |= VcMask{tail} << vc;
  }

  void send(Port port, Vc vc, bool tail) { send(port, vc, output_vc(port, vc), tail); }

  /// False if no such credit is out.
  [[nodiscard]] bool receive(Port port, Vc vc);

  void expect() const { prefetch<2 * kCacheLine>(ports_.get()); }
  void reset();

 private:
  struct OutputPort {
    VcMask free = 0;
    FlitCount depth = 0;
    FlitCount shared_free = 0;
  };

  std::size_t index_of(Port port, Vc vc) const { return std::size_t{port} * vcs_per_port_ + vc; }
  FlitCount promised(Port port, Vc vc) const { return plain() ? 0 : promised_[index_of(port, vc)]; }
  void spend(Port port, Vc vc);
  void send_by_other_rules(Port port, Vc vc, bool tail);

  FixedArray<OutputVc> vcs_;
  FixedArray<OutputPort> ports_;
  FixedArray<FlitCount> promised_;  // none if it is plain
  FixedArray<VcMask> draining_;     // per port, if it waits for tails' credits: the VCs whose tail has left
  Port port_count_;
  std::uint16_t vcs_per_port_;
  FlitCount shared_flits_;
};

}  // namespace flitwave
