// Judges whether the figures of one window of steady traffic can be trusted.
#pragma once

#include "flitwave/tb/sim/steady_state.hpp"
#include "flitwave/tb/stats/backlog.hpp"

namespace flitwave {

/// Why a window cannot be trusted.
struct Doubt {
  std::string reason;
  bool transient = false;  // the fabric had not settled, so a later window helps more than a longer one
};

/// For a window that has drained, and shows no overload.
std::optional<Doubt> find_doubt(const SteadyState& steady, const Results& results, const Backlog& backlog);

}  // namespace flitwave
