#include "flitwave/hw/blocks/crossbar_scheduler.hpp"

namespace flitwave {

CrossbarScheduler::CrossbarScheduler(Port ports, std::span<const double> rates, bool favours_holders,
                                     const RouterParams& params, const PacketPool& packets,
                                     AllocatorScratch& scratch)
    : params_(params),
      packets_(packets),
      speedup_(params.crossbar_inputs_per_port()),
      outputs_(ports),
      pairs_(outputs_ * speedup_ * outputs_),
      first_vc_(fixed_array<std::uint8_t>(params.class_count() * pairs_)),
      pacers_(rates.begin(), rates.end()),
      holders_(favours_holders ? outputs_ + outputs_ * speedup_ : 0, kNoHolder) {
  const AllocatorParams size{ports * speedup_, ports, params.arbiter, params.allocator_iterations};
  if (params.classes.empty()) {
    allocator_ = params.switch_allocator.make(size, scratch);
    return;
  }
  auto by_class =
      std::make_unique<ClassAllocator>(params.classes, params.switch_allocator.make, size, scratch);
  classes_ = by_class.get();
  allocator_ = std::move(by_class);
}

std::size_t CrossbarScheduler::allocate(std::span<Request> requests) {
  const std::size_t granted = requests.empty() ? 0 : allocator_->allocate(requests);
  for (const Request& grant : requests.first(granted))
    pass_turn(grant.input, grant.output,
              grant.label - (speedup_ == 1 ? grant.input : grant.input / speedup_) * params_.vcs);
  return granted;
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
  std::fill_n(first_vc_.get(), params_.class_count() * pairs_, 0);
  for (Pacer& pacer : pacers_) pacer.reset();
  std::ranges::fill(holders_, kNoHolder);
}

}  // namespace flitwave
