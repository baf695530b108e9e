// How fast each link of a fabric runs, in flits per cycle. The fastest possible is 1.
#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

struct LinkRates {
  static constexpr double kLeast = 1e-4;

  std::vector<double> tiers;  // empty if all run at 1
  double terminals = 1;       // each way

  /// Overrides for all the links between two routers, in both directions.
  std::map<std::pair<RouterId, RouterId>, double> between;

  /// The rate of the link that leaves a router by this wire.
  double of(RouterId from, const Wire& wire) const {
    if (!wire.to_router()) return wire.kind == Wire::Kind::terminal ? terminals : 1;
    auto own = between.find({from, wire.to.router});
    if (own == between.end()) own = between.find({wire.to.router, from});
    return own != between.end() ? own->second : tiers.empty() ? 1 : tiers[wire.tier];
  }

  void for_each(auto visit) const {
    visit(terminals);
    std::ranges::for_each(tiers, visit);
    for (const auto& [ends, rate] : between) visit(rate);
  }

  double slowest() const {
    double least = 1;
    for_each([&](double rate) { least = std::min(least, rate); });
    return least;
  }
};

}  // namespace flitwave
