// The timing of a slow link or receiver, which takes less than one flit a cycle.
#pragma once

#include <cmath>
#include <limits>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// A decimal rate is not exact in binary, so a quotient that should be whole may be off by this factor.
inline constexpr double kRateRounding = 1 + 4 * std::numeric_limits<double>::epsilon();

/// The whole cycles that pass while so many flits are taken back to back: flits / rate, rounded down.
inline Cycle cycles_to_take(std::uint64_t flits, double rate) {
  return static_cast<Cycle>(static_cast<double>(flits) / rate * kRateRounding);
}

/// The cycles beyond the first that a link needs to get all of a flit onto its wire.
inline Delay serialisation_delay(double rate) {
  return static_cast<Delay>(std::ceil(1 / rate / kRateRounding)) - 1;
}

/// Lets a flit through every 1/rate cycles, fractions included. Idle time is not saved up.
class Pacer {
 public:
  explicit Pacer(double rate = 1) : rate_(rate) {}

  double rate() const { return rate_; }
  Cycle free_at() const { return free_at_; }
  bool ready(Cycle now) const { return free_at_ <= now; }

  /// Whether a flit of an earlier cycle is still going through.
  bool occupied(Cycle now) const { return latest_ < now && now < free_at_; }

  void send(Cycle now) {
    if (free_at_ < now) {
      run_start_ = now;
      run_flits_ = 0;
    }
    latest_ = now;
    free_at_ = run_start_ + cycles_to_take(++run_flits_, rate_);
  }

  void reset() { *this = Pacer(rate_); }

 private:
  double rate_;
  Cycle latest_ = 0;
  Cycle free_at_ = 0;

  // Times are counted from the start of an unbroken run of flits, so that rounding never adds up.
  Cycle run_start_ = 0;
  std::uint64_t run_flits_ = 0;
};

}  // namespace flitwave
