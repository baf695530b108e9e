// One reader for each section of a scenario. Each takes its section from `root` and records it there.
#pragma once

#include <memory>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/yaml/section.hpp"

namespace flitwave {

/// Returns the topology as it is before any faults.
std::shared_ptr<const Topology> read_topology(Section& root, Scenario& scenario);

/// Reads `scenario.faults`, and returns what they leave. The seed must be read already.
std::shared_ptr<const Topology> read_faults(Section& root, const std::shared_ptr<const Topology>& healthy,
                                            Scenario& scenario);

/// These look ahead into `routing` and `router`.
MakeRouting* algorithm_of(Section& root);
bool is_bufferless(Section& root);
bool takes_intermediates(Section& root);
DimensionOrder dimension_order(Section& root);
unsigned read_flit_bytes(Section& router);

/// Reads `scenario.traffic`, and any trace that it names. The seed must be read already.
void read_traffic(Section& root, const Topology& topology, Scenario& scenario);

std::shared_ptr<const Pattern> read_pattern(Section& section, const Topology& topology, std::uint64_t seed);

enum class CollectiveKind : std::uint8_t { broadcast, all_to_all, dispersal };

/// These two look ahead into `traffic`.
std::optional<CollectiveKind> collective_of(Section& root);
bool needs_terminal_per_link(Section& root);

void read_collective(Section& root, Section& traffic, const Topology& topology, Scenario& scenario);

/// Reads `routing`, `router` and `receivers` into `scenario.fabric`, fitting them to `scenario.traffic`.
void read_fabric(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario);

/// Fails if the scenario lists any receivers, which `what` has no use for.
void refuse_receivers(const Section& root, std::string_view what);

/// Adds to `scenario.warnings`. The fabric must be read already.
void warn_of_shallow_buffers(Scenario& scenario);

/// Reads `steps` and the routing keys of that model, and fits the traffic to it. The fabric must be read
/// already.
void read_steps(Section& root, Scenario& scenario);

Model own_model(const Section& root);

/// Expectations about another model than `scenario.model` are checked, and then dropped with a warning.
void read_expect(Section& root, std::optional<Model> asked, Scenario& scenario);

}  // namespace flitwave
