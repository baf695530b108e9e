#include "flitwave/hw/router/vc_allocator.hpp"

namespace flitwave {
namespace {

void keep_vcs_with_room(const Datapath& path, VcBid& bid) {
  const InputVc& vc = path.inputs[bid.input];
  for_each_bit(bid.vcs, [&](unsigned output_vc) {
    if (path.credits.room(vc.output, static_cast<Vc>(output_vc)) < path.message_at(vc).flits)
      bid.vcs &= ~bit(output_vc);
  });
}

}  // namespace

VcAllocator::VcAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch)
    : params_(params),
      scratch_(scratch),
      allocator_(params.vc_allocator.make(
          {ports * params.vcs, ports * params.vcs, params.arbiter, params.allocator_iterations},
          scratch.allocator)),
      delay_(params.vc_to_switch_delay()),
      speculates_(delay_ == 0 && params.pipeline.vc_alloc > 0) {
  if (speculates_) delay_ = 1;  // in the cycle of the grant, only its speculative bid counts
  const std::size_t input_vcs = std::size_t{ports} * params.vcs;
  scratch.fit(input_vcs, input_vcs * params.vcs);
}

/// Returns the number of heads that won a VC.
std::size_t VcAllocator::settle(const Datapath& path, std::span<VcBid> bids) {
  if (params_.moves_whole_packets()) [[unlikely]] {
    for (VcBid& bid : bids) keep_vcs_with_room(path, bid);
  }
  if (speculates_) [[unlikely]] {
    for (const VcBid& bid : bids) speculate(path, bid);
  }
  if (const VcBid& bid = bids.front(); bids.size() == 1 && bid.vcs != 0) {
    const VcIndex first_output = path.inputs.index_of(path.inputs[bid.input].output, 0);
    return grant(path, bid.input, static_cast<Vc>(allocator_->grant_one_of(bid.input, first_output, bid.vcs)))
               ? 1
               : 0;
  }
  std::size_t granted = 0;
  for (const Request& request : arbitrate(path, bids))
    granted += grant(path, request.input, request.label) ? 1 : 0;
  return granted;
}

/// The grants, labelled with their output VCs.
std::span<const Request> VcAllocator::arbitrate(const Datapath& path, std::span<const VcBid> bids) {
  Request* const requests = scratch_.requests.data();
  std::size_t count = 0;
  for (const VcBid& bid : bids) {
    const InputVc& vc = path.inputs[bid.input];
    const Precedence order = params_.arbiter == ArbiterKind::age ? precedence(path.age_priority(vc), 0) : 0;
    const VcIndex first_output = path.inputs.index_of(vc.output, 0);
    for_each_bit(bid.vcs, [&](unsigned output_vc) {
      requests[count++] = {order, bid.input, static_cast<VcIndex>(first_output + output_vc),
                           static_cast<Vc>(output_vc)};
    });
  }
  return {requests, allocator_->allocate({requests, count})};
}

/// A bid for the switch is worth making only if some VC that the head may win has a credit.
void VcAllocator::speculate(const Datapath& path, const VcBid& bid) {
  bool hopeful = false;
  for_each_bit(bid.vcs, [&](unsigned vc) {
    hopeful |= path.credits.can_send(path.inputs[bid.input].output, static_cast<Vc>(vc));
  });
  if (hopeful) scratch_.speculators.push_back(bid.input);
}

inline bool VcAllocator::grant(const Datapath& path, VcIndex index, Vc output_vc) const {
  const InputVc& vc = path.inputs[index];
  if (params_.moves_whole_packets()) [[unlikely]] {
    const FlitCount flits = path.message_at(vc).flits;
    if (path.credits.room(vc.output, output_vc) < flits) return false;  // another grant took the shared pool
    path.credits.promise(vc.output, output_vc, flits);
  }
  path.credits.acquire(vc.output, output_vc, index);
  path.inputs.set_output_vc(index, output_vc, path.now + delay_);
  return true;
}

}  // namespace flitwave
