// Backtracks over each router's successor in each factor. Three sides of a square force the fourth.
#include <algorithm>

#include "flitwave/models/schedule/search.hpp"

namespace flitwave {
namespace {

class CommutingSearch {
 public:
  CommutingSearch(const Digraph& graph, Budget& budget)
      : graph_(graph),
        budget_(budget),
        next_(graph.degree(), RouterMap(graph.routers(), kNoRouter)),
        previous_(next_),
        taken_(graph.links()),
        order_(id_range(0, graph.routers())) {
    std::ranges::sort(order_, {},
                      [&](RouterId router) { return std::pair(graph.distance(0, router), router); });
  }

  std::optional<Factors> run() {
    const unsigned degree = graph_.degree();
    std::vector<Choice> choices;
    for (Choice choice; choice.slot < graph_.links();) {
      if (!budget_.spend(1)) return std::nullopt;
      const RouterId router = order_[choice.slot / degree];
      const unsigned factor = choice.slot % degree;
      if (choice.index == degree) {
        // The choices at router 0 only name the factors.
        if (choices.empty() || choices.back().slot < degree) return std::nullopt;
        choice = choices.back();
        choices.pop_back();
      } else if (next_[factor][router] != kNoRouter) {
        ++choice.slot;
        continue;
      } else if (assign(router, factor, graph_.successors(router)[choice.index]) && propagate(choice.mark)) {
        choices.push_back(choice);
        choice = {choice.slot + 1, 0, trail_.size()};
        continue;
      }
      undo(choice.mark);
      ++choice.index;
    }
    return next_;
  }

 private:
  struct Choice {
    unsigned slot = 0;     // a router's place in the order * degree + a factor
    unsigned index = 0;    // of the link that is tried
    std::size_t mark = 0;  // the length of the trail before it
  };

  struct Assignment {
    unsigned link;
    unsigned factor;
  };

  bool assign(RouterId from, unsigned factor, RouterId to) {
    if (next_[factor][from] != kNoRouter) return next_[factor][from] == to;
    if (previous_[factor][to] != kNoRouter || graph_.distance(from, to) != 1) return false;
    for (unsigned link = graph_.link(from, 0); link < graph_.link(from + 1, 0); ++link) {
      if (taken_[link] || graph_.head(link) != to) continue;
      taken_[link] = true;
      next_[factor][from] = to;
      previous_[factor][to] = from;
      trail_.push_back({link, factor});
      return true;
    }
    return false;
  }

  /// Closes the square in which factors a and b leave a corner, if three of its sides are known.
  bool close(RouterId corner, unsigned a, unsigned b) {
    if (corner == kNoRouter) return true;
    const RouterId by_a = next_[a][corner];
    const RouterId by_b = next_[b][corner];
    if (by_a == kNoRouter || by_b == kNoRouter) return true;
    if (next_[b][by_a] != kNoRouter) return assign(by_b, a, next_[b][by_a]);
    return next_[a][by_b] == kNoRouter || assign(by_a, b, next_[a][by_b]);
  }

  bool propagate(std::size_t from) {
    for (; from < trail_.size(); ++from) {
      budget_.spend(graph_.degree());
      const RouterId router = graph_.tail(trail_[from].link).router;
      const unsigned factor = trail_[from].factor;
      for (unsigned other = 0; other < graph_.degree(); ++other)
        if (!close(router, factor, other) || !close(previous_[other][router], factor, other)) return false;
    }
    return true;
  }

  void undo(std::size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) {
      const auto [link, factor] = trail_.back();
      taken_[link] = false;
      next_[factor][graph_.tail(link).router] = previous_[factor][graph_.head(link)] = kNoRouter;
    }
  }

  const Digraph& graph_;
  Budget& budget_;
  Factors next_;
  Factors previous_;
  std::vector<bool> taken_;
  std::vector<RouterId> order_;
  std::vector<Assignment> trail_;
};

}  // namespace

std::optional<Factors> commuting_factors(const Digraph& graph, Budget& budget) {
  return CommutingSearch(graph, budget).run();
}

}  // namespace flitwave
