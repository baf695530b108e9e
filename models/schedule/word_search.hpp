// A branch-and-bound search for spanning words over any 1-factors.
#pragma once

#include "flitwave/models/schedule/search.hpp"
#include "flitwave/models/schedule/words.hpp"

namespace flitwave {

/// The best timed, spanning words that it finds with up to `longest` letters each and a makespan below
/// `to_beat`; or none. Unless links are parallel, each factor is a word by itself.
Words search_words(const Factors& factors, unsigned longest, unsigned to_beat, Budget& budget);

}  // namespace flitwave
