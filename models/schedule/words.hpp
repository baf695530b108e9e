// The vocabulary of all-to-all schedules.
#pragma once

#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// A function from routers to routers, indexed by router.
using RouterMap = std::vector<RouterId>;

/// A factor gives each router one successor. It is a 1-factor if no two routers share a successor.
using Factors = std::vector<RouterMap>;

/// A path, spelled in letters: factors or, in a schedule without factors, links. Two words may not use one
/// letter at the same time.
struct Word {
  std::vector<unsigned> letters;
  std::vector<unsigned> times;  // from 1; none until it is scheduled
};
using Words = std::vector<Word>;

}  // namespace flitwave
