#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// A packet's stay in one router.
struct PathStep {
  Address input;
  Vc vc = 0;
  std::optional<Port> output;
  std::optional<Vc> output_vc;
  std::string title;
  std::optional<Cycle> marker;
  bool weighed = false;  // the route was chosen by weight here
};

/// What a dump holds, and what to show of it first.
struct WavePlan {
  std::vector<RouterId> routers;
  Cycle from = 0;
  Cycle to = kNever;          // inclusive
  Cycle last_start = 0;       // no traffic is planned to start later
  Cycle cycles_in_view = 40;  // few enough to read a value that lasts one cycle
  std::vector<PathStep> path;
};

}  // namespace flitwave
