// The vocabulary of all-to-all schedules.
#pragma once

#include <cstdint>
#include <vector>

#include "flitwave/models/core/random.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// A router for each router.
using RouterMap = std::vector<RouterId>;

/// Each factor's successors.
using Factors = std::vector<RouterMap>;

/// A letter is a factor or, in a schedule without factors, a link. Either serves one word at a time.
struct Word {
  std::vector<unsigned> letters;
  std::vector<unsigned> times;  // from 1; none until it is scheduled
};
using Words = std::vector<Word>;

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
