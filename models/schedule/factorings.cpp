// Splits a regular digraph into 1-factors, by a group of automorphisms or by matchings.
#include <algorithm>

#include "flitwave/models/schedule/automorphisms.hpp"
#include "flitwave/models/schedule/search.hpp"

namespace flitwave {
namespace {

/// The group that some automorphisms generate, with each element at the place to which it takes router 0.
/// None if two elements share a place, or one fixes a router.
std::optional<std::vector<RouterMap>> freely_acting_group(const std::vector<RouterMap>& generators,
                                                          RouterId routers, Budget& budget) {
  std::vector<RouterMap> elements(routers);
  elements[0] = id_range(0, routers);
  std::vector<RouterId> reached{0};
  RouterMap product(routers);
  for (std::size_t done = 0; done < reached.size(); ++done) {
    for (const RouterMap& generator : generators) {
      std::ranges::transform(elements[reached[done]], product.begin(),
                             [&](RouterId at) { return generator[at]; });
      budget.spend(routers / 4);
      RouterMap& element = elements[product[0]];
      if (element.empty()) {
        element = product;
        reached.push_back(product[0]);
      }
      if (element != product) return std::nullopt;
      // In a group that can grow into the one sought, only the identity fixes a router.
      for (RouterId router = 0; router < routers && product[0] != 0; ++router)
        if (product[router] == router) return std::nullopt;
    }
  }
  return elements;
}

/// Kuhn's augmenting path from a router, among the links that are left.
bool augment(const std::vector<RouterMap>& left, RouterId from, RouterMap& feeder, std::vector<bool>& seen,
             Budget& budget) {
  budget.spend(left[from].size());
  for (const RouterId to : left[from]) {
    if (seen[to]) continue;
    seen[to] = true;
    if (feeder[to] != kNoRouter && !augment(left, feeder[to], feeder, seen, budget)) continue;
    feeder[to] = from;
    return true;
  }
  return false;
}

}  // namespace

/// Adds random automorphisms while they keep the group's action free, and starts again when it is stuck.
std::optional<Factors> group_factors(const Digraph& graph, Budget& budget) {
  constexpr unsigned kMostTries = 2048;
  constexpr unsigned kTriesPerStart = 64;
  Automorphisms automorphisms(graph, budget);
  std::vector<RouterMap> generators;
  std::vector<RouterId> unreached;
  Random random = search_random();
  for (unsigned tries = 0; tries < kMostTries; ++tries) {
    if (tries % kTriesPerStart == 0) {
      generators.clear();
      unreached.assign(graph.successors(0).begin(), graph.successors(0).end());
    }
    std::optional<RouterMap> generator =
        automorphisms.taking_zero_to(unreached[random.below(unreached.size())]);
    if (!generator) break;
    generators.push_back(std::move(*generator));
    const std::optional<std::vector<RouterMap>> group =
        freely_acting_group(generators, graph.routers(), budget);
    if (!group) {
      generators.pop_back();
      continue;
    }
    std::erase_if(unreached, [&](RouterId router) { return !(*group)[router].empty(); });
    if (!unreached.empty()) continue;
    Factors factors(graph.degree());
    for (unsigned factor = 0; factor < graph.degree(); ++factor)
      for (const RouterMap& element : *group) factors[factor].push_back(element[graph.head(factor)]);
    return factors;
  }
  return std::nullopt;
}

Factors matched_factors(const Digraph& graph, Random& random, Budget& budget) {
  std::vector<RouterMap> left(graph.routers());
  for (RouterId router = 0; router < graph.routers(); ++router) {
    for (const RouterId next : graph.successors(router)) {
      left[router].push_back(next);
      std::swap(left[router].back(), left[router][random.below(left[router].size())]);
    }
  }
  Factors factors(graph.degree(), RouterMap(graph.routers()));
  for (RouterMap& factor : factors) {
    RouterMap feeder(graph.routers(), kNoRouter);
    for (RouterId router = 0; router < graph.routers(); ++router) {
      std::vector<bool> seen(graph.routers());
      augment(left, router, feeder, seen, budget);
    }
    for (RouterId to = 0; to < graph.routers(); ++to) {
      factor[feeder[to]] = to;
      left[feeder[to]].erase(std::ranges::find(left[feeder[to]], to));
    }
  }
  return factors;
}

}  // namespace flitwave
