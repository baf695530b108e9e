#include "flitwave/hw/router/vc_allocator.hpp"

namespace flitwave {

VcAllocator::VcAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch)
    : params_(params),
      scratch_(scratch),
      allocator_(params.vc_allocator.make(
          {ports * params.vcs, ports * params.vcs, params.arbiter, params.allocator_iterations},
          scratch.allocator)),
      delay_(params.vc_to_switch_delay()),
      speculates_(delay_ == 0 && params.pipeline.vc_alloc > 0) {
  if (speculates_) delay_ = 1;  // in the cycle of the grant, only its speculative bid counts
  scratch.requests.resize(
      std::max<std::size_t>(scratch.requests.size(), std::size_t{ports} * params.vcs * params.vcs));
}

void VcAllocator::allocate(const Datapath& path, Stalls& stalls) {
  Request* const requests = scratch_.requests.data();
  std::size_t count = 0;
  unsigned waiting = 0;
  path.inputs.awaiting_vc().for_each([&](VcIndex index) {
    const InputVc& vc = path.inputs[index];
    if (vc.ready_at > path.now) return;
    ++waiting;
    const VcMask eligible = eligible_vcs(path, vc);
    const Precedence order = params_.arbiter == ArbiterKind::age ? precedence(path.age_priority(vc), 0) : 0;
    const VcIndex first_output = path.inputs.index_of(vc.output, 0);
    for_each_bit(eligible, [&](unsigned output_vc) {
      requests[count++] = {order, index, static_cast<VcIndex>(first_output + output_vc),
                           static_cast<Vc>(output_vc)};
    });
    if (speculates_) speculate(path, index, eligible);
  });
  if (count > 0) {
    for (const Request& request : std::span(requests, allocator_->allocate({requests, count}))) {
      waiting -= grant(path, request) ? 1 : 0;
    }
  }
  stalls.no_vc += waiting;
}

VcMask VcAllocator::eligible_vcs(const Datapath& path, const InputVc& vc) const {
  VcMask eligible = vc.allowed & path.credits.free_vcs(vc.output);
  if (params_.moves_whole_packets()) [[unlikely]] {
    for_each_bit(eligible, [&](unsigned output_vc) {
      if (path.credits.room(vc.output, static_cast<Vc>(output_vc)) < path.message_at(vc).flits)
        eligible &= ~bit(output_vc);
    });
  }
  return eligible;
}

/// A bid for the switch is worth making only if some VC that the head may win has a credit.
void VcAllocator::speculate(const Datapath& path, VcIndex index, VcMask eligible) {
  bool hopeful = false;
  for_each_bit(eligible, [&](unsigned vc) {
    hopeful |= path.credits.can_send(path.inputs[index].output, static_cast<Vc>(vc));
  });
  if (hopeful) scratch_.speculators.push_back(index);
}

bool VcAllocator::grant(const Datapath& path, const Request& request) const {
  const InputVc& vc = path.inputs[request.input];
  const auto output_vc = static_cast<Vc>(request.label);
  if (params_.moves_whole_packets()) [[unlikely]] {
    const FlitCount flits = path.message_at(vc).flits;
    if (path.credits.room(vc.output, output_vc) < flits) return false;  // another grant took the shared pool
    path.credits.promise(vc.output, output_vc, flits);
  }
  path.credits.acquire(vc.output, output_vc, request.input);
  path.inputs.set_output_vc(request.input, output_vc, path.now + delay_);
  return true;
}

}  // namespace flitwave
