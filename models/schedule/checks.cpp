#include "flitwave/models/schedule/checks.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/format.h>

namespace flitwave {
namespace {

RouterId end_of(const Factors& factors, const Word& word, RouterId router) {
  for (const unsigned letter : word.letters) router = factors[letter][router];
  return router;
}

}  // namespace

bool all_one_to_one(const Factors& factors) {
  return std::ranges::all_of(factors, [](RouterMap factor) {
    std::ranges::sort(factor);
    return std::ranges::adjacent_find(factor) == factor.end();
  });
}

bool all_commute(const Factors& factors) {
  for (std::size_t a = 0; a < factors.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (RouterId router = 0; router < factors[a].size(); ++router)
        if (factors[a][factors[b][router]] != factors[b][factors[a][router]]) return false;
    }
  }
  return true;
}

std::optional<std::string> spanning_flaw(const Factors& factors, const Words& words) {
  const std::size_t routers = factors[0].size();
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (const unsigned letter : words[word].letters) {
      if (letter < factors.size()) continue;
      return fmt::format("word {} has factor {}, but the factors are 0 to {}", word, letter,
                         factors.size() - 1);
    }
  }
  if (words.size() + 1 != routers)
    return fmt::format("{} routers take {} words besides the empty one, not {}", routers, routers - 1,
                       words.size());
  for (RouterId origin = 0; origin < routers; ++origin) {
    std::vector<std::optional<std::size_t>> word_to(routers);
    for (std::size_t word = 0; word < words.size(); ++word) {
      const RouterId end = end_of(factors, words[word], origin);
      if (end == origin)
        return fmt::format("the words do not span: word {} leads from router {} back to it", word, origin);
      if (word_to[end]) {
        return fmt::format("the words do not span: words {} and {} both lead from router {} to router {}",
                           *word_to[end], word, origin, end);
      }
      word_to[end] = word;
    }
  }
  return std::nullopt;
}

std::optional<std::string> timing_flaw(const Words& words) {
  std::vector<std::tuple<unsigned, unsigned, unsigned>> uses;
  for (unsigned word = 0; word < words.size(); ++word) {
    const auto& [letters, times] = words[word];
    if (times.size() != letters.size())
      return fmt::format("word {} needs a time for each factor: {}, not {}", word, letters.size(),
                         times.size());
    unsigned previous = 0;
    for (std::size_t at = 0; at < times.size(); previous = times[at++]) {
      if (times[at] <= previous)
        return fmt::format("the times of word {} must rise, but {} follows {}", word, times[at], previous);
      uses.emplace_back(letters[at], times[at], word);
    }
  }
  std::ranges::sort(uses);
  for (std::size_t at = 1; at < uses.size(); ++at) {
    const auto [letter, time, word] = uses[at];
    const auto [other_letter, other_time, other] = uses[at - 1];
    if (letter == other_letter && time == other_time)
      return fmt::format("words {} and {} both use factor {} at time {}", other, word, letter, time);
  }
  return std::nullopt;
}

bool tree_like(const Words& words) {
  std::set<std::vector<unsigned>> listed;
  for (const Word& word : words) listed.insert(word.letters);
  return std::ranges::all_of(listed, [&](std::vector<unsigned> prefix) {
    prefix.pop_back();
    return prefix.empty() || listed.contains(prefix);
  });
}

/// Automorphisms that take router 0 to each other router do not have to form a group, so all are tried.
bool neighbourhood_preserving(const Digraph& graph, const Factors& factors, const Words& words) {
  RouterMap ends;
  for (const Word& word : words) ends.push_back(end_of(factors, word, 0));
  RouterMap map(graph.routers());
  for (RouterId origin = 1; origin < graph.routers(); ++origin) {
    map[0] = origin;
    for (std::size_t word = 0; word < words.size(); ++word)
      map[ends[word]] = end_of(factors, words[word], origin);
    if (!graph.preserved_by(map)) return false;
  }
  return true;
}

}  // namespace flitwave
