// Judges one window of steady traffic: is the fabric overloaded, and if not, can the figures be trusted?
// docs/verdicts.md gives the rules in words.
#pragma once

#include <optional>
#include <string>

#include "flitwave/tb/analysis/cheap_analysis.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/backlog.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

/// Why a window cannot be trusted.
struct Doubt {
  std::string reason;
  bool transient = false;  // the fabric had not settled, so a later window helps more than a longer one
};

class SteadyState {
 public:
  /// The scenario must outlive this.
  SteadyState(const Scenario& scenario, std::optional<Bottleneck> bottleneck);

  /// The most that a packet takes through an empty fabric.
  Cycle lone_latency() const { return lone_latency_; }

  /// The cycles that an empty fabric may take before every path, and every reply, delivers.
  Cycle fill_time() const { return fill_time_; }

  /// Names what is overloaded, if that is beyond doubt. The window must have ended, but need not have
  /// drained.
  std::optional<std::string> overload(const Results& results, const Backlog& backlog) const;

  /// Why a drained window that shows no overload still cannot be trusted, if it cannot.
  std::optional<Doubt> doubt(const Results& results, const Backlog& backlog) const;

 private:
  enum class Counting : std::uint8_t { at_sources, everywhere };

  /// The standard deviation of a count of flits that arrive at random.
  double noise(double flits) const;
  std::optional<std::string> growth(const Results& results, const Backlog& backlog, Counting where) const;
  std::optional<std::string> shortfall(const Backlog& backlog) const;
  std::optional<std::string> too_brief(const Results& results) const;
  std::optional<std::string> too_few_samples(const Results& results) const;
  std::optional<Doubt> unsteady_latency(const TrafficStats& stats) const;
  std::optional<std::string> maybe_full(const Results& results, const Backlog& backlog) const;
  std::optional<std::string> slow_to_relax(const Results& results) const;
  std::optional<std::string> imprecise(const Results& results) const;

  const Scenario& scenario_;
  Cycle lone_latency_;
  Cycle fill_time_;
  double clump_flits_;  // the flits that tend to arrive together
  bool adaptive_;
  std::optional<Bottleneck> bottleneck_;  // where the analysis can find it cheaply
};

}  // namespace flitwave
