// One reader for each section of a scenario. Each takes its section from `root` and records it there.
#pragma once

#include <memory>

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/section.hpp"

namespace flitwave {

/// The most that any count of cycles or packets in a scenario may be.
inline constexpr std::int64_t kMaxCount = 1'000'000'000'000;

std::shared_ptr<const Topology> read_topology(Section& root, double clock_picoseconds);
unsigned read_flit_bytes(Section& router);

/// Reads `scenario.traffic`, and any trace that it names. The seed must be read already.
void read_traffic(Section& root, const Topology& topology, Scenario& scenario);

/// Reads `routing` and `router` into `scenario.fabric`, fitting them to `scenario.traffic`.
void read_fabric(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario);

}  // namespace flitwave
