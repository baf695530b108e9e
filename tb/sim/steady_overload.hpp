// Judges whether one window of steady traffic shows the fabric to be overloaded.
#pragma once

#include "flitwave/tb/sim/steady_state.hpp"
#include "flitwave/tb/stats/backlog.hpp"

namespace flitwave {

/// Names what is overloaded, if that is beyond doubt. The window must have ended, but need not have drained.
std::optional<std::string> find_overload(const SteadyState& steady, const Results& results,
                                         const Backlog& backlog);

/// Which flits are a backlog: those that wait at their sources, or those in the fabric too.
enum class Counting : std::uint8_t { at_sources, everywhere };

/// Describes the backlog that grew most clearly in the window, if any grew by more than chance would explain.
std::optional<std::string> backlog_growth(const SteadyState& steady, const Results& results,
                                          const Backlog& backlog, Counting where);

}  // namespace flitwave
