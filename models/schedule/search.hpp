// What makes the planner's searches repeatable: a bound on their work, and a fixed random stream.
#pragma once

#include <cstdint>

#include "flitwave/models/core/random.hpp"

namespace flitwave {

/// Bounds a search by its work, so that the outcome is the same on every machine.
class Budget {
 public:
  explicit Budget(std::uint64_t steps) : left_(static_cast<std::int64_t>(steps)) {}

  /// False once more has been spent than there was.
  bool spend(std::uint64_t steps) {
    left_ -= static_cast<std::int64_t>(steps);
    return !exhausted();
  }
  bool exhausted() const { return left_ < 0; }

 private:
  std::int64_t left_;
};

/// A schedule depends on the digraph alone, and not on a run's seed.
inline Random search_random() { return {0, Purpose::wiring, 0}; }

}  // namespace flitwave
