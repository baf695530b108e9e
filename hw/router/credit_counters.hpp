// The sender's view of the buffers downstream: for each output VC, its credits and who holds it.
//
// A VC spends its own credits first and then borrows from its port's shared pool, so its own buffer is a
// reserve that no other VC can take. It is free again once a tail has left, or, when waiting for the tail
// credit, once all its credits are back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "flitwave/hw/link/check.hpp"
#include "flitwave/hw/router/router_params.hpp"
#include "flitwave/hw/router/work_set.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

class CreditCounters {
 public:
  /// The holder of a VC whose packet has left, but whose credits are still out.
  static constexpr VcIndex kDraining = 0xffff;

  /// `depths` gives each port's own flits per VC downstream, 0 if it is unconnected.
  CreditCounters(std::span<const FlitCount> depths, const RouterParams& params);

  Port ports() const { return port_count_; }
  bool connected(Port port) const { return port < port_count_ && ports_[port].depth > 0; }
  VcMask free_vcs(Port port) const { return ports_[port].free; }

  /// The input VC that holds an output VC which is not free, or kDraining.
  VcIndex holder(Port port, Vc vc) const { return at(port, vc).holder; }

  /// Flits that could be promised to this VC now.
  FlitCount room(Port port, Vc vc) const {
    return static_cast<FlitCount>(std::max(at(port, vc).credits, 0)) + ports_[port].shared_free;
  }

  bool can_send(Port port, Vc vc) const {
    const OutputVc& output = at(port, vc);
    if (output.credits > 0) [[likely]] {
      return true;
    }
    return output.promised > 0 || ports_[port].shared_free > 0;
  }

  /// Flits sent whose credits are not yet back.
  FlitCount unreturned(Port port, Vc vc) const { return at(port, vc).unreturned; }

  FlitCount unreturned(Port port) const {
    FlitCount flits = 0;
    for (Vc vc = 0; vc < vcs_per_port_; ++vc) flits += unreturned(port, vc);
    return flits;
  }

  /// Whether the VC holds any of the shared pool.
  bool borrows(Port port, Vc vc) const { return at(port, vc).credits < 0; }

  void acquire(Port port, Vc vc, VcIndex holder) {
    ports_[port].free &= ~bit(vc);
    at(port, vc).holder = holder;
  }

  /// Sets room aside for a whole packet.
  void promise(Port port, Vc vc, FlitCount flits) {
    for (FlitCount flit = 0; flit < flits; ++flit) spend(port, at(port, vc));
    at(port, vc).promised = static_cast<std::uint16_t>(flits);
  }

  void send(Port port, Vc vc, bool tail) {
    OutputVc& output = at(port, vc);
    if (output.promised > 0) [[unlikely]] {
      --output.promised;
    } else {
      spend(port, output);
    }
    ++output.unreturned;
    if (wait_for_tail_credit_) [[unlikely]] {
      if (tail) output.holder = kDraining;
    } else {
      ports_[port].free |= VcMask{tail} << vc;
    }
  }

  /// False if no such credit is out.
  [[nodiscard]] bool receive(Port port, Vc vc) {
    if (vc >= vcs_per_port_ || unreturned(port, vc) == 0) return false;
    OutputVc& output = at(port, vc);
    --output.unreturned;
    if (output.credits++ < 0) [[unlikely]] {
      ++ports_[port].shared_free;
    }
    if (output.holder == kDraining && output.unreturned == 0) [[unlikely]] {
      output.holder = 0;
      ports_[port].free |= bit(vc);
    }
    return true;
  }

  void reset();

 private:
  struct OutputVc {
    std::int32_t credits = 0;  // negative while it borrows
    FlitCount unreturned = 0;
    std::uint16_t promised = 0;
    VcIndex holder = 0;
  };

  struct OutputPort {
    VcMask free = 0;
    FlitCount depth = 0;
    FlitCount shared_free = 0;
  };

  OutputVc& at(Port port, Vc vc) { return vcs_[port * vcs_per_port_ + vc]; }
  const OutputVc& at(Port port, Vc vc) const { return vcs_[port * vcs_per_port_ + vc]; }

  void spend(Port port, OutputVc& output) {
    if (output.credits-- > 0) [[likely]] {
      return;
    }
    require(ports_[port].shared_free > 0, Check::credit_underflow, port);
    --ports_[port].shared_free;
  }

  FixedArray<OutputVc> vcs_;
  FixedArray<OutputPort> ports_;
  Port port_count_;
  std::uint16_t vcs_per_port_;
  std::uint16_t shared_flits_;
  bool wait_for_tail_credit_;
};

}  // namespace flitwave
