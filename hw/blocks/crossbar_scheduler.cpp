#include "flitwave/hw/blocks/crossbar_scheduler.hpp"

namespace flitwave {

CrossbarScheduler::CrossbarScheduler(Port ports, std::span<const double> rates, bool favours_holders,
                                     const RouterParams& params, const PacketPool& packets,
                                     AllocatorScratch& scratch, OutputGate is_full)
    : params_(params),
      packets_(packets),
      speedup_(params.crossbar_inputs_per_port()),
      outputs_(ports),
      ranks_packets_(params.ranks_packets()),
      has_priorities_(!params.vc_owners().empty() || ranks_packets_ || favours_holders ||
                      params.arbiter == ArbiterKind::age),
      tracks_flits_(!params.vc_owners().empty() || favours_holders || !rates.empty()),
      first_vc_(fixed_array<std::uint8_t>(params.owner_count() * pairs())),
      pacers_(rates.begin(), rates.end()),
      holders_(favours_holders ? outputs_ + outputs_ * speedup_ : 0, kNoHolder),
      is_full_(std::move(is_full)) {
  for (Vc vc = 0; vc < params.vcs; ++vc) class_offsets_.push_back(params.class_of(vc) * pairs());
  const AllocatorParams size{ports * speedup_, ports, params.arbiter, params.allocator_iterations};
  if (params.vc_owners().empty()) {
    allocator_ = params.switch_allocator.build(size, scratch);
    return;
  }
  auto by_class =
      std::make_unique<ClassAllocator>(params.vc_owners(), params.switch_allocator, size, scratch);
  classes_ = by_class.get();
  allocator_ = std::move(by_class);
}

void CrossbarScheduler::add_priority(Request& request, const Crossing& crossing, const Flit& flit,
                                     Cycle now) const {
  std::uint64_t priority =
      params_.arbiter == ArbiterKind::age ? age_priority(packets_[flit.packet].message.created, now) : 0;
  if (ranks_packets_) {
    const unsigned rank = params_.rank_of(packets_[flit.packet].set);
    request.precedence |= precedence(0, rank * kMaxVcs);  // which outweighs the turns of one input's VCs
    if (params_.switch_allocator.ranks_classes) priority = rank + 1;
  }
  if (!holders_.empty()) priority = holds(crossing) ? 0 : std::max<std::uint64_t>(priority, 1);
  request.precedence |= precedence(priority, 0);
  request.traffic_class = params_.class_of(crossing.vc);
}

void CrossbarScheduler::flit_sent(const Crossing& crossing, bool tail, Cycle now) {
  if (classes_ != nullptr) classes_->serve(crossing.output, params_.class_of(crossing.vc));
  if (!pacers_.empty()) pacers_[crossing.output].send(now);
  if (!holders_.empty())
    holders_[crossing.output] = holders_[outputs_ + input_of(crossing)] =
        tail ? kNoHolder : holder_id(crossing);
}

void CrossbarScheduler::reset() {
  allocator_->reset();
  std::fill_n(first_vc_.get(), params_.owner_count() * pairs(), 0);
  for (Pacer& pacer : pacers_) pacer.reset();
  std::ranges::fill(holders_, kNoHolder);
}

}  // namespace flitwave
