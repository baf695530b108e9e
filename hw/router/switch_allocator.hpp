// Switch allocation, flit by flit: each active VC with a flit and a credit asks for its output port.
//
// The allocator matches crossbar inputs to output ports; VCs of one input that want the same port then take
// turns. With a speed-up of S, VC v of a port uses that port's crossbar input v mod S.
#pragma once

#include <memory>
#include <span>

#include "flitwave/hw/router/allocation.hpp"
#include "flitwave/hw/router/round_robin_matcher.hpp"
#include "flitwave/hw/router/router_params.hpp"
#include "flitwave/hw/router/switch_hold.hpp"

namespace flitwave {

class SwitchAllocator {
 public:
  SwitchAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch);

  /// The grants. They live in the scratch space.
  template <Width kWidth = Width::any>
  std::span<const Crossing> allocate(const Datapath& path, Stalls& stalls) {
    if (!matcher_) [[unlikely]] {
      return allocate_in_general({path.inputs, path.credits, path.packets, path.now}, stalls);
    }
    const auto bids = [&](auto visit) { for_each_bid<kWidth>(path, stalls, visit); };
    return matcher_.match(bids, scratch_.crossings.data(), stalls.lost_switch);
  }

  void expect() const { matcher_.expect(); }
  void reset();

 private:
  template <Width kWidth, class Visit>
  static void for_each_bid(const Datapath& path, Stalls& stalls, Visit visit) {
    const auto examine = [&](std::size_t index) {
      const InputVc& vc = path.inputs[index];
      if (vc.ready_at > path.now) return Readiness::blocked;
      if (vc.to->credits > 0) return Readiness::certain;
      if (path.credits.can_send(vc.output, vc.output_vc)) return Readiness::this_cycle;
      ++stalls.no_credit;
      return Readiness::blocked;
    };
    path.inputs.work().for_each_sender<kWidth>(examine,
                                               [&](std::size_t index) { visit(path.inputs[index]); });
  }

  std::span<Crossing> allocate_in_general(const Datapath& path, Stalls& stalls);
  std::span<Crossing> arbitrate(const Datapath& path, std::span<const Crossing> bids, Stalls& stalls);
  Request request_for(const Datapath& path, VcIndex index) const;
  std::size_t add_speculative_bids(const Datapath& path, Request* requests, std::size_t count) const;
  std::size_t drop_failed_speculation(const Datapath& path, std::span<Request> grants, std::size_t& bidders);

  std::uint8_t& first_vc(std::size_t input, std::size_t output) const {
    return first_vc_[input * outputs_ + output];
  }

  AllocationScratch& scratch_;
  RoundRobinMatcher matcher_;  // for the default options; all the rest is for any others
  std::unique_ptr<Allocator> allocator_;
  RoundRobinPointers pointers_;        // none unless they are all that an allocation changes
  FixedArray<std::uint8_t> first_vc_;  // per crossbar input and output: whose turn it is
  std::size_t outputs_;
  unsigned speedup_;
  const RouterParams& params_;
  std::unique_ptr<SwitchHold> hold_;
};

}  // namespace flitwave
