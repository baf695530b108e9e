#include "flitwave/models/traffic/arrivals.hpp"

#include <algorithm>
#include <cmath>

namespace flitwave {

Arrivals::Arrivals(const Flow& flow, Random random, Cycle horizon)
    : random_(random),
      gap_(flow.packet_chance()),
      burst_(flow.burst ? &*flow.burst : nullptr),
      horizon_(horizon) {
  if (burst_ == nullptr) return;
  on_until_ = 0;  // spans are memoryless, so the draw below starts the source in its steady state
  if (random_.unit() < burst_->duty()) on_until_ = Geometric(1 / burst_->on_cycles)(random_);
}

Cycle Arrivals::after(Cycle cycle) {
  while (on_from_ < horizon_) {
    const Cycle next = std::max(cycle, on_from_ - 1) + gap_(random_);
    if (next < on_until_) return next < horizon_ ? next : kNever;
    on_from_ = on_until_ + Geometric(1 / burst_->off_cycles)(random_);
    on_until_ = on_from_ + Geometric(1 / burst_->on_cycles)(random_);
  }
  return kNever;
}

Cycle Arrivals::next_release(std::uint64_t left, Cycle longest_delay) {
  if (longest_delay == 0) return 0;
  range_left_ *= std::pow(1 - random_.unit(), 1 / static_cast<double>(left));
  return std::min(static_cast<Cycle>((1 - range_left_) * static_cast<double>(longest_delay + 1)),
                  longest_delay);
}

}  // namespace flitwave
