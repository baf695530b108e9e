#include "flitwave/models/schedule/automorphisms.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "flitwave/models/topology/graph_search.hpp"

namespace flitwave {

Automorphisms::Automorphisms(const Digraph& graph, Budget& budget) : graph_(graph), budget_(budget) {
  levels_.push_back(pinned(std::vector<std::uint64_t>(graph.routers()), 0));
}

Automorphisms::Colouring Automorphisms::pinned(std::vector<std::uint64_t> colours, RouterId pin) {
  constexpr unsigned kStepsPerSortedColour = 24;
  for (RouterId router = 0; router < graph_.routers(); ++router)
    colours[router] =
        mix(mix(colours[router] + graph_.distance(pin, router) + 1) + graph_.distance(router, pin));
  Colouring result;
  for (std::size_t classes = 0, before = 0; classes == 0 || classes > before;) {
    budget_.spend(graph_.links() + graph_.routers() * kStepsPerSortedColour);
    result.colours = colours;
    for (RouterId router = 0; router < graph_.routers(); ++router) {
      for (const RouterId next : graph_.successors(router)) {
        const std::uint64_t link = mix(result.colours[router] + 3 * result.colours[next]);
        colours[router] += link;
        colours[next] += link >> 1U;
      }
    }
    result.sorted = colours;
    std::ranges::sort(result.sorted);
    before = std::exchange(classes, 1);
    for (std::size_t at = 1; at < colours.size(); ++at)
      classes += result.sorted[at] != result.sorted[at - 1] ? 1 : 0;
  }
  result.colours = std::move(colours);
  result.next_pin = kNoRouter;
  std::size_t largest = 1;
  for (RouterId router = 0; router < graph_.routers(); ++router) {
    const std::size_t size = std::ranges::equal_range(result.sorted, result.colours[router]).size();
    if (size > largest) result.next_pin = router;
    largest = std::max(largest, size);
  }
  return result;
}

std::optional<RouterMap> Automorphisms::taking_zero_to(RouterId image) {
  return extend(pinned(std::vector<std::uint64_t>(graph_.routers()), image), 0);
}

std::optional<RouterMap> Automorphisms::extend(const Colouring& images, std::size_t depth) {
  if (budget_.exhausted() || images.sorted != levels_[depth].sorted) return std::nullopt;
  const RouterId routers = graph_.routers();
  const RouterId pin = levels_[depth].next_pin;
  if (pin == kNoRouter) {
    const auto rank = [&](std::uint64_t colour) {
      return std::ranges::lower_bound(images.sorted, colour) - images.sorted.begin();
    };
    RouterMap by_rank(routers);
    for (RouterId router = 0; router < routers; ++router) by_rank[rank(images.colours[router])] = router;
    RouterMap map;
    for (const std::uint64_t colour : levels_[depth].colours) map.push_back(by_rank[rank(colour)]);
    return graph_.preserved_by(map) ? std::optional(map) : std::nullopt;
  }
  if (levels_.size() == depth + 1) levels_.push_back(pinned(levels_[depth].colours, pin));
  std::vector<RouterId> candidates;
  for (RouterId router = 0; router < routers; ++router)
    if (images.colours[router] == levels_[depth].colours[pin]) candidates.push_back(router);
  for (; !candidates.empty() && !budget_.exhausted(); candidates.pop_back()) {
    std::swap(candidates.back(), candidates[random_.below(candidates.size())]);
    if (std::optional<RouterMap> map = extend(pinned(images.colours, candidates.back()), depth + 1))
      return map;
  }
  return std::nullopt;
}

Transitivity vertex_transitivity(const Digraph& graph, std::uint64_t steps) {
  Budget budget(steps);
  Automorphisms automorphisms(graph, budget);
  std::vector<RouterMap> found;
  std::vector<Vertex> orbit(graph.routers(), kNoVertex);  // numbers the images of router 0 under `found`
  for (RouterId target = 1; target < graph.routers(); ++target) {
    if (orbit[target] != kNoVertex) continue;
    std::optional<RouterMap> map = automorphisms.taking_zero_to(target);
    if (!map && budget.exhausted())
      return {std::nullopt,
              fmt::format("the search for automorphisms ended at its bound of {} steps", steps)};
    if (!map) return {false, fmt::format("no automorphism takes router 0 to router {}", target)};
    found.push_back(std::move(*map));
    orbit.assign(graph.routers(), kNoVertex);
    number_from(0, orbit, [&](RouterId router, auto visit) {
      for (const RouterMap& known : found) visit(known[router]);
    });
  }
  return {true, "automorphisms take router 0 to every other"};
}

}  // namespace flitwave
