// All-reduce and its two halves, reduce-scatter and all-gather, as jobs.
//
// Every algorithm here runs rings, one after another, over the digits of a rank's number. One digit for all
// the ranks is the plain ring, binary digits are halving-doubling, and a grid's coordinates go by dimension.
#pragma once

#include "flitwave/tb/job/job_plan.hpp"

namespace flitwave {

struct Reduction {
  bool scatters = true;
  bool gathers = true;
  std::vector<RankId> rings;  // how many ranks each has, lowest digit first; their product is the ranks
  std::uint64_t bytes = 0;    // of each rank's whole vector

  RankId ranks() const;
  double operations() const;

  /// Leaves the placement and the packets to the caller.
  JobPlan plan() const;
};

}  // namespace flitwave
