// The vocabulary of all-to-all schedules.
#pragma once

#include <vector>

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

}  // namespace flitwave
