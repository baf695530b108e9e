// The cycles in which one source creates packets. A steady flow is a Bernoulli process, gated by any on/off
// bursts; the gap to the next packet is drawn, so an idle cycle costs nothing. A batch has random delays.
#pragma once

#include "flitwave/models/traffic/flow.hpp"

namespace flitwave {

class Arrivals {
 public:
  /// No packet is created from `horizon` on, which bounds the search for one through endless bursts.
  Arrivals(const Flow& flow, Random random, Cycle horizon);

  /// The cycle of the first packet later than `cycle`, or kNever. Calls must not go back in time.
  Cycle after(Cycle cycle);

  /// The soonest initial delay among the `left` packets of a batch. Drawing the delays in rising order saves
  /// storing them.
  Cycle next_release(std::uint64_t left, Cycle longest_delay);

 private:
  Random random_;
  Geometric gap_;
  const Burst* burst_;
  Cycle horizon_;
  Cycle on_from_ = 0;
  Cycle on_until_ = kNever;  // the first cycle that is off
  double range_left_ = 1;    // the share of the delays that lies beyond the latest release
};

}  // namespace flitwave
