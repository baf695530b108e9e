// Gives times to the letters of words.
#pragma once

#include "flitwave/models/schedule/search.hpp"
#include "flitwave/models/schedule/words.hpp"

namespace flitwave {

unsigned makespan_of(const Words& words);

/// No schedule is shorter than the uses of the busiest letter, or than the longest word.
unsigned least_makespan(const Words& words);

/// Reaches least_makespan by reordering each word's letters, so the factors must commute.
void time_in_any_order(Words& words);

/// Keeps each word's order. It always gives a schedule, and spends the budget on shortening it.
void time_in_order(Words& words, Budget& budget);

}  // namespace flitwave
