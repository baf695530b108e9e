// Switch allocation, flit by flit: each active VC with a flit and a credit asks for its output port.
//
// The allocator matches crossbar inputs to output ports; VCs of one input that want the same port then take
// turns. With a speed-up of S, VC v of a port uses that port's crossbar input v mod S.
#pragma once

#include <memory>
#include <span>

#include "flitwave/hw/router/allocation.hpp"
#include "flitwave/hw/router/router_params.hpp"
#include "flitwave/hw/router/switch_hold.hpp"

namespace flitwave {

class SwitchAllocator {
 public:
  SwitchAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch);

  /// The grants. They live in the scratch space.
  template <Width kWidth = Width::any>
  std::span<const Crossing> allocate(const Datapath& path, Stalls& stalls) {
    Crossing* const first = scratch_.crossings.data();
    Crossing* end = first;
    Contention contention;
    path.inputs.work().for_each<kWidth>(VcState::active, [&](std::size_t index) {
      const InputVc& vc = path.inputs[index];
      if (vc.ready_at > path.now) return;
      if (vc.credits->credits <= 0 && !path.credits.can_send(vc.output, vc.output_vc)) {
        ++stalls.no_credit;
        return;
      }
      *end++ = vc;
      contention.add(vc.port_bits);
    });
    std::span<Crossing> grants(first, end);
    if (!pointers_ || contention.any()) grants = settle(path, grants, contention, stalls);
    if (pointers_) move_pointers(grants);
    return grants;
  }

  void expect() const {
    prefetch(pointers_.of_input);
    prefetch(pointers_.of_output);
    prefetch<2 * kCacheLine>(first_vc_.get());
  }

  void reset();

 private:
  /// One more than a VC's number. Unlike a plain byte, it aliases nothing.
  enum class Turn : std::uint8_t {};

  std::span<Crossing> settle(const Datapath& path, std::span<Crossing> bids, Contention contention,
                             Stalls& stalls);
  std::span<Crossing> arbitrate(const Datapath& path, std::span<Crossing> bids, Stalls& stalls);
  Request request_for(const Datapath& path, VcIndex index) const;
  std::size_t add_speculative_bids(const Datapath& path, Request* requests, std::size_t count) const;
  std::size_t drop_failed_speculation(const Datapath& path, std::span<Request> grants, std::size_t& bidders);

  Turn& first_vc(std::size_t input, std::size_t output) const { return first_vc_[input * outputs_ + output]; }

  std::uint8_t turn_of(unsigned input, const Crossing& bid) const {
    return (bid.vc - static_cast<unsigned>(first_vc(input, bid.output))) % kMaxVcs;
  }

  void move_pointers(std::span<const Crossing> grants) {
    for (const Crossing grant : grants) {
      pointers_.grant(grant.input, grant.output);
      first_vc(grant.input, grant.output) = static_cast<Turn>(grant.vc + 1);
    }
  }

  AllocationScratch& scratch_;
  RoundRobinPointers pointers_;  // none unless they are all that an allocation changes
  FixedArray<Turn> first_vc_;    // per crossbar input and output: whose turn it is
  std::size_t outputs_;
  bool inputs_pick_first_;
  unsigned speedup_;
  std::unique_ptr<Allocator> allocator_;
  const RouterParams& params_;
  std::unique_ptr<SwitchHold> hold_;
};

}  // namespace flitwave
