// Chooses among shortest paths so that their letters are used evenly.
#include <algorithm>

#include "flitwave/models/schedule/search.hpp"

namespace flitwave {
namespace {

class Balancer {
 public:
  /// A link's letter is its id modulo the size of the alphabet.
  Balancer(const Digraph& graph, unsigned alphabet, Random& random, Budget& budget)
      : graph_(graph), random_(random), budget_(budget), uses_(alphabet), ways_(graph.routers()) {}

  /// Paths from the first `origins` routers to every router. The first pass is made whatever the budget.
  Words paths_from(RouterId origins) {
    constexpr unsigned kMostPasses = 16;
    const RouterId routers = graph_.routers();
    Words paths(origins * routers);
    std::vector<unsigned> order = id_range(0, paths.size());
    std::ranges::sort(order, std::greater(), [&](unsigned pair) {
      return std::pair(graph_.distance(pair / routers, pair % routers), mix(pair));
    });
    for (unsigned pass = 0; pass < kMostPasses; ++pass) {
      for (const unsigned pair : order) reroute(pair / routers, pair % routers, paths[pair].letters);
      if (budget_.exhausted() || std::ranges::max(uses_) <= graph_.lower_bound()) break;
    }
    return paths;
  }

 private:
  /// The cheapest way on from a router.
  struct Way {
    std::uint64_t search = 0;
    std::uint64_t cost = 0;
    unsigned link = 0;
  };

  /// A letter's price is the square of its uses, so that the busiest letters are relieved first.
  std::uint64_t price(unsigned letter) const { return std::uint64_t{uses_[letter]} * uses_[letter]; }

  std::uint64_t take(const std::vector<unsigned>& letters) {
    std::uint64_t cost = 0;
    for (const unsigned letter : letters) {
      cost += price(letter);
      ++uses_[letter];
    }
    return cost;
  }

  std::uint64_t release(const std::vector<unsigned>& letters) {
    std::uint64_t cost = 0;
    for (const unsigned letter : letters) {
      --uses_[letter];
      cost += price(letter);
    }
    return cost;
  }

  void reroute(RouterId from, RouterId to, std::vector<unsigned>& letters) {
    const std::uint64_t old_cost = release(letters);
    ++search_;
    cheapest(from, to);
    std::vector<unsigned> fresh;
    for (; from != to; from = graph_.head(ways_[from].link)) fresh.push_back(ways_[from].link % uses_.size());
    // `cheapest` prices a repeated letter as if each use were the first.
    if (take(fresh) <= old_cost || letters.empty()) {
      letters = std::move(fresh);
      return;
    }
    release(fresh);
    take(letters);
  }

  std::uint64_t cheapest(RouterId from, RouterId to) {
    Way& way = ways_[from];
    if (from == to) return 0;
    if (way.search == search_) return way.cost;
    way = {search_, ~std::uint64_t{0}};
    budget_.spend(graph_.degree());
    unsigned ties = 0;
    for (unsigned link = graph_.link(from, 0); link < graph_.link(from + 1, 0); ++link) {
      if (graph_.distance(graph_.head(link), to) >= graph_.distance(from, to)) continue;
      const std::uint64_t cost = price(link % uses_.size()) + cheapest(graph_.head(link), to);
      if (cost < way.cost) ties = 0;
      if (cost <= way.cost && random_.below(++ties) == 0) way = {search_, cost, link};
    }
    return way.cost;
  }

  const Digraph& graph_;
  Random& random_;
  Budget& budget_;
  std::vector<unsigned> uses_;
  std::vector<Way> ways_;
  std::uint64_t search_ = 0;
};

}  // namespace

Words balanced_words(const Digraph& graph, Budget& budget) {
  Random random = search_random();
  Words words = Balancer(graph, graph.degree(), random, budget).paths_from(1);
  words.erase(words.begin());
  return words;
}

Words balanced_paths(const Digraph& graph, Random& random, Budget& budget) {
  return Balancer(graph, graph.links(), random, budget).paths_from(graph.routers());
}

}  // namespace flitwave
