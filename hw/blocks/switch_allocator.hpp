// Switch allocation, flit by flit: each active VC with a flit and a credit bids for its output port.
//
// The allocator matches crossbar inputs to output ports; VCs of one input that want the same port then take
// turns. With a speed-up of S, VC v of a port uses that port's crossbar input v mod S.
//
// The default options are served by RoundRobinMatcher, and all others by an Allocator.
#pragma once

#include <memory>
#include <span>

#include "flitwave/hw/blocks/round_robin_matcher.hpp"
#include "flitwave/hw/blocks/switch_hold.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/core/workspace.hpp"

namespace flitwave {

class SwitchAllocator {
 public:
  SwitchAllocator(Port ports, const RouterParams& params, const PacketPool& packets, Workspace& workspace);

  /// Returns the grants, which last until the next allocation in the fabric. `inputs` is an InputBuffers.
  std::span<const Crossing> allocate(const auto& inputs, const CreditCounters& credits, Cycle now,
                                     Stalls& stalls) {
    const auto for_each_bid = [&](auto visit) {
      inputs.for_each_waiting(VcState::active, [&](std::size_t index) { visit(inputs[index].crossing()); });
    };
    Crossing* const room = workspace_.crossings.data();
    if (streams_bids_) [[likely]] {
      return matcher_.match(for_each_bid, room, stalls.lost_switch);
    }
    Crossing* end = room;
    for_each_bid([&](const Crossing& bid) { *end++ = bid; });
    return allocate_from_list({room, end}, inputs, credits, now, stalls);
  }

  /// Has each allocation leave its bids in Workspace::recorded_bids. The grants stay the same.
  void record_bids(bool record);
  void reset();
  void prefetch() const { matcher_.prefetch(); }

 private:
  std::span<Crossing> allocate_from_list(std::span<Crossing> bids, const InputVcs& inputs,
                                         const CreditCounters& credits, Cycle now, Stalls& stalls);
  std::span<Crossing> arbitrate(std::span<Crossing> bids, const InputVcs& inputs,
                                const CreditCounters& credits, Cycle now, Stalls& stalls);
  Request request_for(const InputVc& vc, Cycle now) const;

  /// The VC that goes first when several of one crossbar input want one output.
  std::uint8_t& first_vc(std::size_t input, std::size_t output) const {
    return first_vc_[input * outputs_ + output];
  }

  Workspace& workspace_;
  RoundRobinMatcher matcher_;
  bool streams_bids_ = false;  // the matcher takes the bids as they are found, with no list between
  bool recording_ = false;
  unsigned speedup_;
  std::unique_ptr<Allocator> allocator_;  // null if the matcher serves
  RoundRobinPointers pointers_;           // null unless bids without rivals may bypass the allocator
  FixedArray<std::uint8_t> first_vc_;
  std::size_t outputs_;
  const RouterParams& params_;
  const PacketPool& packets_;
  std::unique_ptr<SwitchHold> hold_;
};

}  // namespace flitwave
