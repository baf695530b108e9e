// What a run knows of its steady traffic before it starts. steady_overload.hpp and steady_doubts.hpp judge
// each window against this, and docs/results.md outlines their rules.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "flitwave/tb/analysis/cheap_analysis.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

/// A difference of so many standard deviations is taken to be real.
inline constexpr double kDeviations = 3.5;

struct SteadyState {
  /// The scenario must outlive this.
  SteadyState(const Scenario& of, std::optional<Bottleneck> most_loaded);

  /// The standard deviation of a count of flits that arrive at random.
  double noise(double flits) const { return std::sqrt(largest_clump * flits); }

  const Scenario& scenario;
  Cycle lone_latency;    // the most that a packet takes through an empty fabric
  Cycle fill_time;       // that an empty fabric may take before every path, and every reply, delivers
  double largest_clump;  // of any flow; see clump_flits
  bool adaptive;
  std::optional<Bottleneck> bottleneck;  // where the analysis can find it cheaply
};

/// The flits that tend to arrive together, which set the noise in a count of flits.
double clump_flits(const Flow& flow);

inline double real(std::uint64_t count) { return static_cast<double>(count); }

/// As a verdict's reason names them. The flow with no name is all traffic.
std::string flow_name(const std::string& name);
std::string link_name(const LinkStats& link);

}  // namespace flitwave
