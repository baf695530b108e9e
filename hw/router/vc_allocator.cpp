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
      pointers_(allocator_->pointers()),
      delay_(params.vc_to_switch_delay()),
      speculates_(delay_ == 0 && params.pipeline.vc_alloc > 0),
      whole_packets_(params.moves_whole_packets()) {
  if (speculates_) delay_ = 1;  // in the cycle of the grant, only its speculative bid counts
  const std::size_t input_vcs = std::size_t{ports} * params.vcs;
  scratch.fit(input_vcs, input_vcs * params.vcs);
}

/// Returns the number of heads that won a VC.
std::size_t VcAllocator::settle(const Datapath& path, std::span<VcBid> bids) {
  if (whole_packets_) [[unlikely]] {
    for (VcBid& bid : bids) keep_vcs_with_room(path, bid);
  }
  if (speculates_) [[unlikely]] {
    for (const VcBid& bid : bids) speculate(path, bid);
  }
  if (have_no_rivals(path, bids)) {
    for (const VcBid& bid : bids) {
      const VcIndex first = path.inputs.index_of(path.inputs[bid.input].output, 0);
      const unsigned picked = pointers_.pick_output(bid.input, first, bid.vcs);
      pointers_.grant(bid.input, first + picked);
      grant(path, bid.input, static_cast<Vc>(picked));
    }
    return bids.size();
  }
  std::size_t granted = 0;
  for (const Request& request : arbitrate(path, bids))
    granted += grant(path, request.input, request.label) ? 1 : 0;
  return granted;
}

/// Whether each head will get the VC that its own arbiter picks.
inline bool VcAllocator::have_no_rivals(const Datapath& path, std::span<const VcBid> bids) const {
  if (!pointers_ || whole_packets_) return false;
  if (bids.size() == 1) return true;
  Contention contention;
  for (const VcBid& bid : bids) contention.add(path.inputs[bid.input].port_bits);
  return !contention.at_outputs();
}

/// The grants, labelled with their output VCs.
[[gnu::noinline]] std::span<const Request> VcAllocator::arbitrate(const Datapath& path,
                                                                  std::span<const VcBid> bids) {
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
[[gnu::noinline]] void VcAllocator::speculate(const Datapath& path, const VcBid& bid) {
  bool hopeful = false;
  for_each_bit(bid.vcs, [&](unsigned vc) {
    hopeful |= path.credits.can_send(path.inputs[bid.input].output, static_cast<Vc>(vc));
  });
  if (hopeful) scratch_.speculators.push_back(bid.input);
}

inline bool VcAllocator::grant(const Datapath& path, VcIndex index, Vc output_vc) const {
  const InputVc& vc = path.inputs[index];
  if (whole_packets_) [[unlikely]] {
    const FlitCount flits = path.message_at(vc).flits;
    if (path.credits.room(vc.output, output_vc) < flits) return false;  // another grant took the shared pool
    path.credits.promise(vc.output, output_vc, flits);
  }
  path.credits.acquire(vc.output, output_vc);
  path.inputs.set_output_vc(index, output_vc, path.credits.count(vc.output, output_vc), path.now, delay_);
  return true;
}

}  // namespace flitwave
