// One simulation of a sweep, and the row that it gives.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

struct Point {
  std::string scenario;  // resolved, as JSON

  /// The run is cut short once its mean latency is sure to pass this. With 0, it runs only long enough to
  /// measure throughput.
  std::optional<double> latency_limit;
};

/// Reads a resolved scenario that is whole, not abridged. Throws InputError.
Scenario read_point(const std::string& scenario);

/// Simulates in this process, which can do so only once. The row is flat, with dotted keys: `status`,
/// `reason`, and each scalar result.
Json simulate_row(const Scenario& scenario, std::optional<double> latency_limit = {});

/// The row from a child process that was to return one as text, or else the row that says how it failed.
Json row_from(const JobResult& result);

/// Simulates in a child process. There is no row if a stop was requested.
std::optional<Json> simulate_point(const Point& point);

/// The row of a point that has no results.
Json failed_row(const std::string& status, const std::string& reason);

/// Whether the run deadlocked, failed a check or crashed.
bool has_failed(const Json& row);

/// The names of the flows for which the row has figures, and what the keys of those figures start with.
std::vector<std::string> flows_of(const Json& row);
inline std::string flow_prefix(const std::string& flow) { return "flows." + flow + '.'; }

/// Nothing if the row lacks the key, or has no number there.
std::optional<double> number_at(const Json& row, const std::string& key);

}  // namespace flitwave
