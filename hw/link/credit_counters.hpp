// The sender's view of the buffers downstream: for each output VC, its credits and whether it is free.
//
// A VC spends its own credits first and then borrows from its port's shared pool, so its own buffer is a
// reserve that no other VC can take. It is free again once a tail has left, or, when waiting for the tail
// credit, once all its credits are back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "flitwave/hw/core/check.hpp"
#include "flitwave/hw/core/router_params.hpp"
#include "flitwave/hw/link/ports.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

class CreditCounters {
 public:
  /// `depths` gives each port's own flits per VC downstream, 0 if it is unconnected.
  CreditCounters(std::span<const FlitCount> depths, const RouterParams& params);

  void connect(Port port, const FlitPort& downstream) { ports_[port].downstream = downstream; }

  /// Where an output's flits go. Spend a credit for each.
  FlitPort& downstream(Port port) { return ports_[port].downstream; }

  /// A port's VCs, in which its link counts returning credits.
  std::span<CreditCounter> output_vcs(Port port) const { return {&counter(port, 0), vcs_per_port_}; }

  /// Makes the links pass every credit to `receive`. Otherwise they count most credits themselves.
  void report_every_credit(bool every);

  CreditCounter& counter(Port port, Vc vc) const { return vcs_[index_of(port, vc)]; }
  Port ports() const { return port_count_; }
  Vc vcs() const { return vcs_per_port_; }
  bool connected(Port port) const { return port < port_count_ && ports_[port].depth > 0; }
  VcMask free_vcs(Port port) const { return ports_[port].free; }

  /// The flits that could be reserved for this VC now.
  FlitCount room(Port port, Vc vc) const {
    return static_cast<FlitCount>(std::max(counter(port, vc).credits_, 0)) + ports_[port].shared_free;
  }

  bool can_send(Port port, Vc vc) const {
    return counter(port, vc).has_own_credit() || ports_[port].shared_free + reserved(port, vc) > 0;
  }

  /// The VCs among `allowed` that are free, and have room for so many flits.
  VcMask free_with_room(Port port, VcMask allowed, FlitCount flits) const {
    VcMask open = 0;
    for_each_bit(allowed & free_vcs(port),
                 [&](unsigned vc) { open |= VcMask{room(port, vc) >= flits} << vc; });
    return open;
  }

  /// The VCs among `allowed` that are free, and whose own buffer is empty or has room for so many flits. A
  /// head that is sent there never waits behind another packet while its tail holds VCs upstream.
  VcMask free_and_clear(Port port, VcMask allowed, FlitCount flits) const {
    const auto needed = static_cast<std::int64_t>(std::min(flits, ports_[port].depth));
    VcMask open = 0;
    for_each_bit(allowed & free_vcs(port),
                 [&](unsigned vc) { open |= VcMask{counter(port, vc).credits_ >= needed} << vc; });
    return open;
  }

  /// Whether the VC holds any of the shared pool.
  bool borrows(Port port, Vc vc) const { return counter(port, vc).credits_ < 0; }

  /// Flits sent whose credits are not yet back.
  FlitCount unreturned(Port port, Vc vc) const {
    return ports_[port].depth - static_cast<FlitCount>(counter(port, vc).credits_) - reserved(port, vc);
  }

  FlitCount unreturned(Port port) const {
    FlitCount flits = 0;
    for (Vc vc = 0; vc < vcs_per_port_; ++vc) flits += unreturned(port, vc);
    return flits;
  }

  std::uint64_t flits_sent(Port port) const { return ports_[port].downstream.flits_sent(); }

  void clear_flit_counts() {
    for (OutputPort& output : std::span(ports_.get(), port_count_)) output.downstream.clear_count();
  }

  /// Takes a free VC for a packet.
  const CreditCounter& acquire(Port port, Vc vc) {
    ports_[port].free &= ~bit(vc);
    return counter(port, vc);
  }

  /// Sets room aside for a whole packet, or returns false if there is not enough.
  bool reserve(Port port, Vc vc, FlitCount flits);

  /// Spends a credit, or a reserved one, and returns the counter. A tail releases the VC.
  const CreditCounter& spend(Port port, Vc vc, bool tail) {
    CreditCounter& own = counter(port, vc);
    if (!simple()) [[unlikely]] {
      spend_with_options(port, vc, tail);
      return own;
    }
    require(own.has_own_credit(), Check::credit_underflow, port);
    --own.credits_;
    ports_[port].free |= VcMask{tail} << vc;
    return own;
  }

  /// Counts a returning credit. False if that VC has no credit outstanding.
  [[nodiscard]] bool receive(Port port, Vc vc);

  void reset();

  void prefetch(Port port) const {
    prefetch_lines(&ports_[port]);
    prefetch_lines(&counter(port, 0));
  }

 private:
  struct OutputPort {
    VcMask free = 0;
    FlitCount depth = 0;
    FlitCount shared_free = 0;
    FlitPort downstream;
  };

  /// Whether there is no shared pool, no reservation and no wait for the tail credit.
  bool simple() const { return reserved_ == nullptr; }

  std::size_t index_of(Port port, Vc vc) const { return std::size_t{port} * vcs_per_port_ + vc; }
  FlitCount reserved(Port port, Vc vc) const { return simple() ? 0 : reserved_[index_of(port, vc)]; }
  void take_credit(Port port, Vc vc);
  void spend_with_options(Port port, Vc vc, bool tail);

  FixedArray<CreditCounter> vcs_;
  FixedArray<OutputPort> ports_;
  FixedArray<FlitCount> reserved_;  // per VC; null if `simple`
  FixedArray<VcMask> draining_;     // per port: the VCs that wait for a tail's credit; null if none ever do
  Port port_count_;
  std::uint16_t vcs_per_port_;
  FlitCount shared_flits_;
};

}  // namespace flitwave
