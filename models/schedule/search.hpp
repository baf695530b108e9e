// The planner's searches for factors, words and times. All give the same result on every run.
#pragma once

#include <cstdint>
#include <optional>

#include "flitwave/models/core/random.hpp"
#include "flitwave/models/schedule/digraph.hpp"

namespace flitwave {

/// Bounds a search by its work, so that the outcome is the same on every machine.
class Budget {
 public:
  explicit Budget(std::uint64_t steps) : left_(static_cast<std::int64_t>(steps)) {}

  /// Returns false once the budget is overspent.
  bool spend(std::uint64_t steps) {
    left_ -= static_cast<std::int64_t>(steps);
    return !exhausted();
  }
  bool exhausted() const { return left_ < 0; }

 private:
  std::int64_t left_;
};

/// A schedule depends on the digraph alone, and not on a run's seed.
inline Random search_random() { return {0, Purpose::wiring, 0}; }

/// Finds factors that all commute. Every Cayley digraph of an abelian group has them, however it is numbered.
std::optional<Factors> commuting_factors(const Digraph& graph, Budget& budget);

/// Finds factors from a group of automorphisms in which exactly one element takes router 0 to each router.
/// Only Cayley digraphs have such a group.
std::optional<Factors> group_factors(const Digraph& graph, Budget& budget);

/// Draws perfect matchings at random. Every regular digraph has them, so this succeeds even over budget.
Factors matched_factors(const Digraph& graph, Random& random, Budget& budget);

/// A word in the digraph's factors from router 0 to each other router. If the factors are the generators of a
/// Cayley digraph, these span.
Words balanced_words(const Digraph& graph, Budget& budget);

/// A path of links for each pair of routers, at origin * routers + destination.
Words balanced_paths(const Digraph& graph, Random& random, Budget& budget);

/// Searches for timed, spanning words of up to `longest` letters, with a makespan below `to_beat`. Returns
/// the best, or none. Unless links are parallel, each factor is a word by itself.
Words search_words(const Factors& factors, unsigned longest, unsigned to_beat, Budget& budget);

unsigned makespan_of(const Words& words);

/// No schedule is shorter than the uses of the busiest letter, or than the longest word.
unsigned least_makespan(const Words& words);

/// Gives times that reach least_makespan. It reorders each word's letters, so the factors must commute.
void time_in_any_order(Words& words);

/// Gives times that keep each word's order. It always succeeds, and spends the budget on a shorter makespan.
void time_in_order(Words& words, Budget& budget);

}  // namespace flitwave
