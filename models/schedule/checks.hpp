// Checks a schedule's factors, words and times, and tests them for symmetry.
#pragma once

#include <optional>
#include <string>

#include "flitwave/models/schedule/digraph.hpp"

namespace flitwave {

bool all_one_to_one(const Factors& factors);
bool all_commute(const Factors& factors);

/// Words span if they lead from each router to every other exactly once. Returns why not, or nothing.
std::optional<std::string> spanning_flaw(const Factors& factors, const Words& words);

/// Times must rise within a word, and differ among the uses of a letter. Returns why not, or nothing.
std::optional<std::string> timing_flaw(const Words& words);

/// Whether every prefix of a word is a word.
bool tree_like(const Words& words);

/// Let w(v) be the word from router 0 to v. This is whether, for each router u, the map from v to the end of
/// w(v) from u is an automorphism. The words must span.
bool neighbourhood_preserving(const Digraph& graph, const Factors& factors, const Words& words);

}  // namespace flitwave
