// Strongly connected components, by Kosaraju's algorithm.
#include <algorithm>
#include <utility>

#include "flitwave/models/topology/arcs.hpp"

namespace flitwave {
namespace {

/// The routers in the order in which a depth-first search leaves them.
std::vector<RouterId> finishing_order(const Arcs& arcs) {
  std::vector<RouterId> finished;
  std::vector<bool> seen(arcs.routers());
  std::vector<std::pair<RouterId, std::size_t>> path;
  const auto enter = [&](RouterId router) {
    if (!seen[router]) path.emplace_back(router, 0);
    seen[router] = true;
  };
  for (RouterId start = 0; start < arcs.routers(); ++start) {
    for (enter(start); !path.empty();) {
      auto& [router, tried] = path.back();
      if (tried < arcs.out_of(router).size()) {
        enter(arcs.out_of(router)[tried++].to);
      } else {
        finished.push_back(router);
        path.pop_back();
      }
    }
  }
  return finished;
}

/// Numbers the unnumbered routers that for_each_next(router, visit) leads to, and returns them.
template <class ForEachNext>
std::vector<RouterId> number_from(RouterId start, std::vector<RouterId>& numbers, ForEachNext for_each_next) {
  std::vector<RouterId> met;
  const auto meet = [&](RouterId router) {
    if (numbers[router] != kNoRouter) return;
    numbers[router] = static_cast<RouterId>(met.size());
    met.push_back(router);
  };
  meet(start);
  for (std::size_t done = 0; done < met.size();) for_each_next(met[done++], meet);
  return met;
}

}  // namespace

Components::Components(const Arcs& arcs)
    : root(arcs.routers(), kNoRouter), inward(arcs.routers(), kNoRouter), outward(arcs.routers(), kNoRouter) {
  std::vector<RouterId> starts = finishing_order(arcs);
  std::ranges::reverse(starts);
  for (const RouterId start : starts) {
    if (root[start] != kNoRouter) continue;
    const auto feeders = [&](RouterId router, auto visit) {
      std::ranges::for_each(arcs.feeders_of(router), visit);
    };
    for (const RouterId member : number_from(start, inward, feeders)) root[member] = start;
    number_from(start, outward, [&](RouterId router, auto visit) {
      for (const Arc& arc : arcs.out_of(router)) {
        if (root[arc.to] == start) visit(arc.to);
      }
    });
  }
  if (arcs.two_way()) outward = inward;
}

}  // namespace flitwave
