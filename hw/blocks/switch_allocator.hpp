// Switch allocation, flit by flit: each active VC with a flit and a credit bids for its output port.
//
// The allocator matches crossbar inputs to output ports; VCs of one input that want the same port then take
// turns. The default options are served by RoundRobinMatcher, and all others by a CrossbarScheduler.
#pragma once

#include <memory>
#include <span>

#include "flitwave/hw/blocks/crossbar_scheduler.hpp"
#include "flitwave/hw/blocks/round_robin_matcher.hpp"
#include "flitwave/hw/blocks/switch_hold.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/core/workspace.hpp"
#include "flitwave/hw/link/credit_counters.hpp"

namespace flitwave {

class SwitchAllocator {
 public:
  /// `rates` has an entry for each output, or none if no link is slow. `is_full` is for output FIFOs.
  SwitchAllocator(Port ports, const RouterParams& params, const PacketPool& packets, Workspace& workspace,
                  std::span<const double> rates = {}, OutputGate is_full = {});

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

  bool link_busy(Port output, Cycle now) const { return scheduler_ && scheduler_->link_busy(output, now); }

  /// Has each allocation leave its bids in Workspace::recorded_bids. The grants stay the same.
  void record_bids(bool record);
  void reset();
  void prefetch() const { matcher_.prefetch(); }

 private:
  std::span<Crossing> allocate_from_list(std::span<Crossing> bids, const InputVcs& inputs,
                                         const CreditCounters& credits, Cycle now, Stalls& stalls);
  std::span<Crossing> arbitrate(std::span<Crossing> bids, const InputVcs& inputs,
                                const CreditCounters& credits, Cycle now, Stalls& stalls);
  std::span<Crossing> drop_bids_for_busy_links(std::span<Crossing> bids, const InputVcs& inputs, Cycle now,
                                               Stalls& stalls);

  Workspace& workspace_;
  RoundRobinMatcher matcher_;
  bool streams_bids_ = false;  // the matcher takes the bids as they are found, with no list between
  bool recording_ = false;
  bool paced_;                                    // an output may be unable to take a flit
  std::unique_ptr<CrossbarScheduler> scheduler_;  // null if the matcher serves
  RoundRobinPointers pointers_;                   // null unless bids without rivals may bypass the scheduler
  const RouterParams& params_;
  std::unique_ptr<SwitchHold> hold_;
};

}  // namespace flitwave
