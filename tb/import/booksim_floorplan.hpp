#pragma once

#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// How BookSim lays out a concentrated network: routers lie in rows, each amid its own square of terminals.
struct Floorplan {
  unsigned routers_across;
  unsigned terminals_across;  // per router

  /// Our number for each terminal. BookSim numbers them row by row across the whole chip.
  std::vector<TerminalId> our_terminals(RouterId routers) const {
    std::vector<TerminalId> ours(std::size_t{routers} * terminals_across * terminals_across);
    for (TerminalId theirs = 0; theirs < ours.size(); ++theirs) {
      const unsigned column = theirs % (routers_across * terminals_across);
      const unsigned row = theirs / (routers_across * terminals_across);
      const RouterId router = row / terminals_across * routers_across + column / terminals_across;
      ours[theirs] =
          (router * terminals_across + row % terminals_across) * terminals_across + column % terminals_across;
    }
    return ours;
  }

  Delay distance(RouterId a, RouterId b) const {
    const auto apart = [](unsigned x, unsigned y) { return x > y ? x - y : y - x; };
    return terminals_across *
           (apart(a % routers_across, b % routers_across) + apart(a / routers_across, b / routers_across));
  }
};

}  // namespace flitwave
