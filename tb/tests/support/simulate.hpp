// Simulates scenarios in child processes, so that one test can run many.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "flitwave/models/core/types.hpp"
#include "flitwave/tb/io/json.hpp"

namespace flitwave {

/// Each is KEY=VALUE, as for --set.
using Settings = std::vector<std::string>;

struct Results;
struct Scenario;

/// What `flitwave run --json` would write.
Json stored_results(const Scenario& scenario, const Results& results);

/// What `work` returns in a forked process. If it throws or crashes, this throws; gtest's assertions do not
/// reach out of it.
Json in_child(const std::function<Json()>& work);

/// The results that `flitwave run --json` would write for this scenario text.
Json simulate(const std::string& scenario, const Settings& settings = {});

/// A row of `--packets`.
struct PacketRow {
  PacketId id = 0;
  TerminalId from = 0;
  TerminalId to = 0;
  FlitCount flits = 0;
  Cycle at = 0;
  Cycle injected = 0;
  Cycle delivered = 0;
  unsigned hops = 0;
  std::vector<RouterId> path;

  Cycle latency() const { return delivered - at; }
};

std::vector<PacketRow> parse_packets(const std::string& csv);

struct LoggedRun {
  Json results;
  std::vector<PacketRow> packets;
};

LoggedRun simulate_logged(const std::string& scenario, const Settings& settings = {});

/// The number at a dotted key, such as "latency.mean". Throws if there is none.
double figure(const Json& results, std::string key);

}  // namespace flitwave
