#include "flitwave/tb/sim/window_search.hpp"

#include <algorithm>

namespace flitwave {
namespace {

constexpr Cycle kLeastWarmup = 2000;
constexpr Cycle kWindowsPerWarmup = 5;
constexpr Cycle kRoundCycles = 1000;

// Without run.max_cycles, a run may last between these multiples of the shortest automatic run. In that range
// the count of flit hops decides, so that a small fabric may run for longer than a large one.
constexpr Cycle kAlwaysAllowed = 8;
constexpr Cycle kNeverAllowed = 8192;
constexpr std::uint64_t kMostFlitHops = 200'000'000;

Cycle rounded_up(Cycle cycle) { return (cycle + kRoundCycles - 1) / kRoundCycles * kRoundCycles; }

}  // namespace

WindowSearch::WindowSearch(const RunParams& run, Cycle fill_time) : run_(run) {
  const Cycle room = run.max_cycles.value_or(kNever) / (1 + kWindowsPerWarmup);
  const Cycle warmup = std::max(kLeastWarmup, std::min(rounded_up(fill_time), room));
  const Cycle from = run.warmup.value_or(warmup);
  first_ = {from, from + run.measure.value_or(kWindowsPerWarmup * warmup)};
  shortest_run_ = run.warmup.value_or(0) + (1 + kWindowsPerWarmup) * warmup;
  last_cycle_ =
      std::max(first_.until, run.max_cycles.value_or(from + kNeverAllowed * kWindowsPerWarmup * warmup));
  if (fixed()) last_cycle_ = first_.until;
}

std::optional<Window> WindowSearch::longer(Window window, std::uint64_t flit_hops) const {
  if (run_.measure) return std::nullopt;
  return if_within_cap({window.from, window.until + window.cycles()}, flit_hops);
}

std::optional<Window> WindowSearch::later(Window window, Cycle now, std::uint64_t flit_hops) const {
  if (run_.warmup) return std::nullopt;
  const Cycle from = rounded_up(std::max(now + 1, 2 * window.from));
  return if_within_cap({from, from + run_.measure.value_or(2 * window.cycles())}, flit_hops);
}

std::optional<Window> WindowSearch::if_within_cap(Window window, std::uint64_t flit_hops) const {
  const bool affordable =
      run_.max_cycles || flit_hops < kMostFlitHops || window.until <= kAlwaysAllowed * shortest_run_;
  return affordable && window.until <= last_cycle_ ? std::optional(window) : std::nullopt;
}

}  // namespace flitwave
