// One simulation of a sweep, and the row that it gives.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "flitwave/tb/io/json.hpp"

namespace flitwave {

struct Point {
  std::string scenario;  // resolved, as JSON

  /// The run is cut short once its mean latency is sure to pass this. With 0, it runs only long enough to
  /// measure throughput.
  std::optional<double> latency_limit;
};

/// Simulates in a child process. The row is flat, with dotted keys: `status`, `reason`, and each scalar
/// result. There is none if a stop was requested.
std::optional<Json> simulate_point(const Point& point);

/// The row of a point that has no results.
Json failed_row(const std::string& status, const std::string& reason);

}  // namespace flitwave
