#include "flitwave/hw/blocks/vc_allocator.hpp"

namespace flitwave {

VcAllocator::VcAllocator(Port ports, const RouterParams& params, const PacketPool& packets,
                         Workspace& workspace, ClassMask adaptive_classes)
    : workspace_(workspace),
      stage_cycles_(params.vc_to_switch_delay()),
      speculates_(stage_cycles_ == 0 && params.pipeline.vc_alloc > 0),
      ranks_packets_(params.ranks_packets() && params.vc_allocator.ranks_classes),
      adaptive_classes_(adaptive_classes),
      params_(params),
      packets_(packets),
      allocator_(params.vc_allocator.build(
          {ports * params.vcs, ports * params.vcs, params.arbiter, params.allocator_iterations},
          workspace.allocator)) {
  if (speculates_) stage_cycles_ = 1;  // in the cycle of its grant, a head has only its speculative bid
  const std::size_t input_vcs = std::size_t{ports} * params.vcs;
  workspace.fit(input_vcs, input_vcs * params.vcs);
  record_bids(false);
}

void VcAllocator::record_bids(bool record) {
  recording_ = record;
  has_options_ = params_.moves_whole_packets() || adaptive_classes_ != 0 || speculates_ || recording_;
  pointers_ = has_options_ ? RoundRobinPointers{} : pointers_of(*allocator_);
}

/// Drops the VCs that lack room for a whole packet, and returns the rest. It also lists the head as a
/// speculator and records its bid, if those options are on.
VcMask VcAllocator::apply_options(const InputVc& vc, const Flit& head, VcMask wanted,
                                  const CreditCounters& credits) {
  const Packet& packet = packets_[head.packet];
  if (adaptive_classes_ != 0 && (packet.classes & adaptive_classes_) != 0)
    wanted = credits.free_and_clear(vc.output(), wanted, packet.message.flits);
  const FlitCount room_needed = params_.moves_whole_packets() ? packet.message.flits : 0;
  bool any_has_credit = false;
  for_each_bit(wanted, [&](unsigned index) {
    const auto output_vc = static_cast<Vc>(index);
    if (room_needed > 0 && credits.room(vc.output(), output_vc) < room_needed) {
      wanted &= ~bit(index);
    } else {
      any_has_credit |= credits.can_send(vc.output(), output_vc);
    }
  });
  // A bid for the switch is worth making only if some VC that the head may win has a credit.
  if (speculates_ && any_has_credit) workspace_.speculators.push_back(vc.index());
  if (recording_ && wanted != 0) workspace_.recorded_bids.push_back({vc.crossing()});
  return wanted;
}

}  // namespace flitwave
