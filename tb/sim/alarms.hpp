// The cycles in which sleeping terminals must wake. Near alarms go on a timing wheel with a slot for each
// cycle, which is much faster than the heap that holds the rest.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <queue>
#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

class Alarms {
 public:
  /// An alarm for a cycle that has rung rings in the next.
  void set(Cycle at, TerminalId terminal) {
    if (at - rung_ <= kSlots) return slot(std::max(at, rung_ + 1)).push_back(terminal);
    later_.emplace(at, terminal);
  }

  /// The cycle of the soonest alarm, or kNever.
  Cycle next() const {
    const Cycle later = later_.empty() ? kNever : later_.top().first;
    for (Cycle at = rung_ + 1; at <= std::min(rung_ + kSlots, later); ++at) {
      if (!wheel_[at % kSlots].empty()) return at;
    }
    return later;
  }

  /// Calls wake(TerminalId) for each alarm of this cycle. The caller may skip cycles, but not `next()`.
  void ring(Cycle now, auto wake) {
    rung_ = now;
    for (const TerminalId terminal : slot(now)) wake(terminal);
    slot(now).clear();
    for (; !later_.empty() && later_.top().first <= now; later_.pop()) wake(later_.top().second);
  }

 private:
  using Alarm = std::pair<Cycle, TerminalId>;
  static constexpr Cycle kSlots = 512;

  std::vector<TerminalId>& slot(Cycle at) { return wheel_[static_cast<std::size_t>(at) % kSlots]; }

  Cycle rung_ = -1;
  std::array<std::vector<TerminalId>, kSlots> wheel_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> later_;
};

}  // namespace flitwave
