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
    if (!path.inputs.work().any<kWidth>(VcState::routed)) return;
    if (!pointers_ || has_rivals<kWidth>(path)) [[unlikely]] {
      return arbitrate({path.inputs, path.credits, path.packets, path.now}, stalls);
    }
    for_each_bid<kWidth>(path, stalls, [&](InputVc& vc, VcMask wanted) {
      const unsigned first = path.inputs.index_of(vc.output, 0);
      const unsigned picked = pointers_.pick_output(vc.index, first, wanted);
      const unsigned index = vc.index;
      grant<kWidth>(path, vc, static_cast<Vc>(picked));
      pointers_.grant(index, first + picked);
    });
  }

  /// Starts loading the arbiters of an input VC and of an output VC.
  void expect(std::size_t input, std::size_t output) const {
    if (!pointers_) return;
    prefetch(pointers_.of_input + input);
    prefetch(pointers_.of_output + output);
  }

  void reset() { allocator_->reset(); }

 private:
  /// Calls visit(InputVc&, VcMask) for each head that has a free VC to ask for.
  template <Width kWidth, class Visit>
  static void for_each_bid(const Datapath& path, Stalls& stalls, Visit visit) {
    path.inputs.work().for_each<kWidth>(VcState::routed, [&](std::size_t index) {
      InputVc& vc = path.inputs[index];
      if (vc.ready_at > path.now) [[unlikely]] {
        return;
      }
      const VcMask wanted = vc.allowed & path.credits.free_vcs(vc.output);
      if (wanted == 0) {
        ++stalls.no_vc;
        return;
      }
      visit(vc, wanted);
    });
  }

  /// Whether two heads want the same port. Ports 64 apart look alike, which only costs a needless
  /// arbitration.
  template <Width kWidth>
  static bool has_rivals(const Datapath& path) {
    if (!path.inputs.work().several<kWidth>(VcState::routed)) return false;
    std::uint64_t once = 0;
    std::uint64_t twice = 0;
    path.inputs.work().for_each<kWidth>(VcState::routed, [&](std::size_t index) {
      const std::uint64_t output = bit(path.inputs[index].output % 64);
      twice |= once & output;
      once |= output;
    });
    return twice != 0;
  }

  template <Width kWidth>
  void grant(const Datapath& path, InputVc& vc, Vc output_vc) const {
    OutputVc& to = path.credits.output_vc(vc.output, output_vc);
    path.credits.acquire(vc.output, output_vc);
    path.inputs.set_output_vc<kWidth>(vc, output_vc, to, path.now, delay_);
  }

  void arbitrate(const Datapath& path, Stalls& stalls);
  void speculate(const Datapath& path, const InputVc& vc, VcMask wanted);

  RoundRobinPointers pointers_;  // none unless a head with no rival simply gets the VC that its arbiter picks
  Delay delay_;
  bool speculates_;
  const RouterParams& params_;
  AllocationScratch& scratch_;
  std::unique_ptr<Allocator> allocator_;
};

}  // namespace flitwave
