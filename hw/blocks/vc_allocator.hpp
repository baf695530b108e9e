// VC allocation: each routed head asks for every free output VC that its route allows, and may win one.
//
// A head that wins in cycle t may bid for the switch from t + vc_alloc, or sooner under speculation; one that
// loses asks again in t + 1. Unless switching is wormhole, it asks only for VCs with room for the packet.
#pragma once

#include <memory>

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/core/workspace.hpp"
#include "flitwave/hw/link/credit_counters.hpp"

namespace flitwave {

class VcAllocator {
 public:
  VcAllocator(Port ports, const RouterParams& params, const PacketPool& packets, Workspace& workspace,
              ClassMask adaptive_classes = 0);

  /// Returns the grants, which last until the next allocation in the fabric. Under speculation it also lists
  /// the heads that may bid for the switch, in Workspace::speculators. `inputs` is an InputBuffers.
  std::span<const VcGrant> allocate(const auto& inputs, const CreditCounters& credits, Cycle now,
                                    Stalls& stalls) {
    if (!pointers_ || may_contend(inputs)) [[unlikely]] {
      return arbitrate(inputs, credits, now, stalls);
    }
    // No two heads want one port, so each simply gets the VC that its own arbiter picks.
    VcGrant* const grants = workspace_.vc_grants.data();
    VcGrant* end = grants;
    for_each_bid(inputs, credits, now, stalls, [&](const InputVc& vc, VcMask wanted) {
      const VcIndex input = vc.index();
      const unsigned first = inputs.index_of(vc.output(), 0);
      const unsigned picked = pointers_.pick_output(input, first, wanted);
      pointers_.grant(input, first + picked);
      *end++ = {input, static_cast<Vc>(picked)};
    });
    return {grants, end};
  }

  /// The cycles from a grant until the head's ordinary bid for the switch.
  Delay stage_cycles() const { return stage_cycles_; }

  /// Has each allocation leave its bids in Workspace::recorded_bids. The grants stay the same.
  void record_bids(bool record);
  void reset() { allocator_->reset(); }

 private:
  /// Calls visit(const InputVc&, VcMask) for each head that has a free VC to ask for.
  static void for_each_bid(const auto& inputs, const CreditCounters& credits, Cycle now, Stalls& stalls,
                           auto visit) {
    inputs.for_each_waiting(VcState::routed, [&](std::size_t index) {
      const InputVc& vc = inputs[index];
      if (vc.ready_at() > now) [[unlikely]] {
        return;
      }
      const VcMask wanted = inputs.allowed_vcs(vc) & credits.free_vcs(vc.output());
      if (wanted == 0) {
        ++stalls.no_vc;
        return;
      }
      visit(vc, wanted);
    });
  }

  /// Whether two heads may want the same port. Ports 64 apart alias, which only costs a needless arbitration.
  static bool may_contend(const auto& inputs) {
    if (!inputs.maybe_several_waiting(VcState::routed)) return false;
    std::uint64_t once = 0;
    std::uint64_t twice = 0;
    inputs.for_each_waiting(VcState::routed, [&](std::size_t index) {
      const std::uint64_t output = bit(inputs[index].output() % 64);
      twice |= once & output;
      once |= output;
    });
    return twice != 0;
  }

  /// The general path, in which every output VC that a head wants is a request to the allocator.
  [[gnu::noinline, gnu::flatten]] std::span<const VcGrant> arbitrate(const auto& inputs,
                                                                     const CreditCounters& credits, Cycle now,
                                                                     Stalls& stalls) {
    Request* end = workspace_.requests.data();
    for_each_bid(inputs, credits, now, stalls, [&](const InputVc& vc, VcMask wanted) {
      ++stalls.no_vc;  // the winners are taken off again below
      if (has_options_) wanted = apply_options(vc, inputs.front(vc), wanted, credits);
      const Precedence order = precedence(priority_of(inputs.front(vc), now), 0);
      const VcIndex first = inputs.index_of(vc.output(), 0);
      for_each_bit(wanted, [&](unsigned output_vc) {
        *end++ = {order, vc.index(), static_cast<VcIndex>(first + output_vc), static_cast<Vc>(output_vc)};
      });
    });
    const std::span<Request> requests(workspace_.requests.data(), end);
    const std::span<VcGrant> grants(workspace_.vc_grants.data(),
                                    requests.empty() ? 0 : allocator_->allocate(requests));
    for (std::size_t at = 0; at < grants.size(); ++at) grants[at] = {requests[at].input, requests[at].label};
    stalls.no_vc -= grants.size();
    return grants;
  }

  std::uint64_t priority_of(const Flit& head, Cycle now) const {
    if (params_.arbiter == ArbiterKind::age) return age_priority(packets_[head.packet].message.created, now);
    return ranks_packets_ ? params_.rank_of(packets_[head.packet].set) : 0;
  }

  VcMask apply_options(const InputVc& vc, const Flit& head, VcMask wanted, const CreditCounters& credits);

  RoundRobinPointers pointers_;  // null unless heads without rivals may bypass the allocator
  Workspace& workspace_;
  Delay stage_cycles_;
  bool speculates_;
  bool recording_ = false;
  bool has_options_ = false;  // whole packets, escape VCs, speculation or recording
  bool ranks_packets_;
  ClassMask adaptive_classes_;  // as in FabricConfig
  const RouterParams& params_;
  const PacketPool& packets_;
  std::unique_ptr<Allocator> allocator_;
};

}  // namespace flitwave
