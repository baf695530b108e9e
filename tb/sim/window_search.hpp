// Chooses the windows that a steady run tries. A length that the scenario gives is kept. One that is `auto`
// starts at its minimum and doubles, until a window can be trusted or the search reaches its cap.
#pragma once

#include <cstdint>
#include <optional>

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

class WindowSearch {
 public:
  WindowSearch(const RunParams& run, Cycle fill_time);

  Window first() const { return first_; }

  /// No window ends after this cycle.
  Cycle last_cycle() const { return last_cycle_; }

  /// Whether the first window is the only one, whatever the run finds.
  bool fixed() const { return !longer(first_, 0) && !later(first_, first_.until, 0); }

  /// The window at twice its length, unless its length is given or the cap forbids it.
  std::optional<Window> longer(Window window, std::uint64_t flit_hops) const;

  /// A window that starts after `now`, unless the warm-up is given or the cap forbids it.
  std::optional<Window> later(Window window, Cycle now, std::uint64_t flit_hops) const;

 private:
  std::optional<Window> if_within_cap(Window window, std::uint64_t flit_hops) const;

  RunParams run_;
  Window first_;
  Cycle shortest_run_;
  Cycle last_cycle_;
};

}  // namespace flitwave
