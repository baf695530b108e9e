// Chooses among shortest paths so that their letters are used evenly.
#pragma once

#include "flitwave/models/schedule/digraph.hpp"
#include "flitwave/models/schedule/search.hpp"

namespace flitwave {

/// A word in the digraph's factors from router 0 to each other router. If the factors are the generators of a
/// Cayley digraph, these span.
Words balanced_words(const Digraph& graph, Budget& budget);

/// A path of links for each pair of routers, at origin * routers + destination.
Words balanced_paths(const Digraph& graph, Random& random, Budget& budget);

}  // namespace flitwave
