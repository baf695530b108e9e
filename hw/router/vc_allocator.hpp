// VC allocation: each routed head asks for every free output VC that its route allows, and may win one.
//
// A head that wins in cycle t may bid for the switch from t + vc_alloc; one that loses asks again in t + 1.
// Unless switching is wormhole, a VC must have room for the whole packet, and that room is set aside.
#pragma once

#include <memory>

#include "flitwave/hw/router/allocation.hpp"
#include "flitwave/hw/router/router_params.hpp"

namespace flitwave {

class VcAllocator {
 public:
  VcAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch);

  template <Width kWidth = Width::any>
  void allocate(const Datapath& path, Stalls& stalls) {
    VcBid* const bids = scratch_.vc_bids.data();
    std::size_t count = 0;
    path.inputs.work().for_each<kWidth>(VcState::routed, [&](std::size_t index) {
      const InputVc& vc = path.inputs[index];
      if (vc.ready_at > path.now) return;
      bids[count] = {vc.allowed & path.credits.free_vcs(vc.output), static_cast<VcIndex>(index)};
      count += bids[count].vcs != 0;
      ++stalls.no_vc;
    });
    if (count > 0) stalls.no_vc -= settle(path, {bids, count});
  }

  void reset() { allocator_->reset(); }

 private:
  std::size_t settle(const Datapath& path, std::span<VcBid> bids);
  bool have_no_rivals(const Datapath& path, std::span<const VcBid> bids) const;
  std::span<const Request> arbitrate(const Datapath& path, std::span<const VcBid> bids);
  void speculate(const Datapath& path, const VcBid& bid);
  bool grant(const Datapath& path, VcIndex index, Vc output_vc) const;

  const RouterParams& params_;
  AllocationScratch& scratch_;
  std::unique_ptr<Allocator> allocator_;
  RoundRobinPointers pointers_;
  Delay delay_;
  bool speculates_;
  bool whole_packets_;
};

}  // namespace flitwave
