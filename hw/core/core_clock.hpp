// The steps of a switch's core, which may run faster than its links. With a speed-up of S, cycle t holds the
// steps from floor(t * S) up to those of the next, so 1.5 gives one step and two by turns.
#pragma once

#include <cmath>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

using CoreStep = Cycle;

class CoreClock {
 public:
  /// The speed-up is rounded to thousandths.
  explicit CoreClock(double speedup) : steps_(std::llround(speedup * kCycles)) {}

  double speedup() const { return static_cast<double>(steps_) / kCycles; }
  CoreStep first_step(Cycle cycle) const { return cycle * steps_ / kCycles; }
  Cycle cycle_of(CoreStep step) const { return ((step + 1) * kCycles - 1) / steps_; }

  /// The most cycles that so many steps take, from the start of any cycle.
  Delay most_cycles(Delay steps) const { return static_cast<Delay>(cycle_of(CoreStep{steps} - 1) + 1); }

  /// The mean of that over the cycles in which they may start.
  double mean_cycles(Delay steps) const {
    Cycle sum = 0;
    for (Cycle start = 0; start < kCycles; ++start)
      sum += cycle_of(first_step(start) + steps - 1) + 1 - start;
    return static_cast<double>(sum) / kCycles;
  }

 private:
  static constexpr Cycle kCycles = 1000;

  CoreStep steps_;  // in so many cycles
};

}  // namespace flitwave
