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

  void allocate(const Datapath& path, Stalls& stalls);
  void reset() { allocator_->reset(); }

 private:
  VcMask eligible_vcs(const Datapath& path, const InputVc& vc) const;
  void speculate(const Datapath& path, VcIndex index, VcMask eligible);
  bool grant(const Datapath& path, const Request& request) const;

  const RouterParams& params_;
  AllocationScratch& scratch_;
  std::unique_ptr<Allocator> allocator_;
  Delay delay_;
  bool speculates_;
};

}  // namespace flitwave
