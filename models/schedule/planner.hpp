// Finds factors, words and times, by the cheapest method that serves.
#pragma once

#include <string_view>

#include "flitwave/models/schedule/digraph.hpp"

namespace flitwave {

inline constexpr std::uint64_t kMaxTransfersWithoutFactors = std::uint64_t{1} << 21U;

struct ScheduleParams {
  Factors factors;  // if empty, the planner finds some
  Words words;      // likewise; given words either all have times or all lack them
  bool factorize = true;
  std::uint64_t search_steps = 50'000'000;  // for each search
};

struct SchedulePlan {
  /// "supplied", "generators", "commuting", "automorphisms" or "matching"; else "not found" or "not sought".
  std::string_view source;
  Factors factors;

  /// Without factors, these are a path of links for each pair of routers, at origin * routers + destination.
  Words words;
};

/// Leaves the digraph arranged by the plan's factors. Throws ParameterError for "factors" or "words" that do
/// not hold, and for a "topology" that is too large.
SchedulePlan plan_schedule(Digraph& graph, const ScheduleParams& params);

}  // namespace flitwave
