// Ways to split a regular digraph into 1-factors.
#pragma once

#include <optional>

#include "flitwave/models/schedule/digraph.hpp"
#include "flitwave/models/schedule/search.hpp"

namespace flitwave {

/// Factors that all commute, which the Cayley digraphs of abelian groups have, however they are numbered.
std::optional<Factors> commuting_factors(const Digraph& graph, Budget& budget);

/// The generators of a group of automorphisms with one element to take router 0 to each router. Just the
/// Cayley digraphs have such a group.
std::optional<Factors> group_factors(const Digraph& graph, Budget& budget);

/// Successive random perfect matchings. Every regular digraph has them, so the budget is only charged.
Factors matched_factors(const Digraph& graph, Random& random, Budget& budget);

}  // namespace flitwave
