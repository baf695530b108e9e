// The search for a configuration's highest stable load. Its loads are shares of the rate of a terminal's
// link.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "flitwave/tb/sweep/point.hpp"

namespace flitwave {

/// Gives a point's row, by simulating or from the store, or nothing if it cannot.
using RowSource = std::function<std::optional<Json>(const Point&)>;

struct Search {
  std::map<double, Point> probes;  // by load
  std::optional<double> latency_limit;
  std::optional<double> saturation;  // none if a probe crashed, had no row, or was too short to tell

  /// The point at any load. It is cut short if that is beyond saturation.
  Point point_at(const std::string& scenario, double load) const;

  /// The probes' loads, and round ones below saturation, in order.
  std::vector<double> curve_loads() const;
};

/// Scales a scenario whose flows offer `load` per sender to that rate, which may be too much to run.
std::string at_full_load(Json scenario, double load, double terminal_rate);

/// Finds by bisection a stable load such that 0.01 more is not. The scenario must be at full load. The same
/// rows lead to the same probes, so a search can be resumed or read back from the store.
Search find_saturation(const std::string& scenario, const RowSource& row_of);

}  // namespace flitwave
