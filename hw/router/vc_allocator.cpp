#include "flitwave/hw/router/vc_allocator.hpp"

namespace flitwave {
namespace {

VcMask vcs_with_room(const Datapath& path, const InputVc& vc, VcMask vcs) {
  for_each_bit(vcs, [&](unsigned output_vc) {
    if (path.credits.room(vc.output, static_cast<Vc>(output_vc)) < path.message_at(vc).flits)
      vcs &= ~bit(output_vc);
  });
  return vcs;
}

/// False if another grant of this cycle took the shared pool.
bool promise_room(const Datapath& path, const InputVc& vc, Vc output_vc) {
  const FlitCount flits = path.message_at(vc).flits;
  if (path.credits.room(vc.output, output_vc) < flits) return false;
  path.credits.promise(vc.output, output_vc, flits);
  return true;
}

}  // namespace

VcAllocator::VcAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch)
    : delay_(params.vc_to_switch_delay()),
      speculates_(delay_ == 0 && params.pipeline.vc_alloc > 0),
      params_(params),
      scratch_(scratch),
      allocator_(params.vc_allocator.make(
          {ports * params.vcs, ports * params.vcs, params.arbiter, params.allocator_iterations},
          scratch.allocator)) {
  if (speculates_) delay_ = 1;  // in the cycle of the grant, only its speculative bid counts
  if (!speculates_ && !params.moves_whole_packets()) pointers_ = allocator_->pointers();
  const std::size_t input_vcs = std::size_t{ports} * params.vcs;
  scratch.fit(input_vcs, input_vcs * params.vcs);
}

[[gnu::noinline]] void VcAllocator::arbitrate(const Datapath& path, Stalls& stalls) {
  const bool whole_packets = params_.moves_whole_packets();
  Request* const requests = scratch_.requests.data();
  std::size_t count = 0;
  for_each_bid<Width::any>(path, stalls, [&](const InputVc& vc, VcMask wanted) {
    ++stalls.no_vc;  // until it wins
    if (whole_packets) wanted = vcs_with_room(path, vc, wanted);
    if (speculates_) speculate(path, vc, wanted);
    const Precedence order = params_.arbiter == ArbiterKind::age ? precedence(path.age_priority(vc), 0) : 0;
    const VcIndex first_output = path.inputs.index_of(vc.output, 0);
    for_each_bit(wanted, [&](unsigned output_vc) {
      requests[count++] = {order, vc.index, static_cast<VcIndex>(first_output + output_vc),
                           static_cast<Vc>(output_vc)};
    });
  });
  if (count == 0) return;
  for (const Request& won : std::span(requests, allocator_->allocate({requests, count}))) {
    InputVc& vc = path.inputs[won.input];
    if (whole_packets && !promise_room(path, vc, won.label)) continue;
    grant<Width::any>(path, vc, won.label);
    --stalls.no_vc;
  }
}

/// A bid for the switch is worth making only if some VC that the head may win has a credit.
void VcAllocator::speculate(const Datapath& path, const InputVc& vc, VcMask wanted) {
  bool hopeful = false;
  for_each_bit(wanted, [&](unsigned output_vc) {
    hopeful |= path.credits.can_send(vc.output, static_cast<Vc>(output_vc));
  });
  if (hopeful) scratch_.speculators.push_back(vc.index);
}

}  // namespace flitwave
