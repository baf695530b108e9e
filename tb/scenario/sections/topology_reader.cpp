// The table of topologies.
#include <fmt/format.h>

#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

constexpr auto kTopologies = std::to_array<Named<DescribeKind*>>({
    {"hypercube", hypercube_kind},
    {"hyperx", hyperx_kind},
    {"mesh", mesh_kind},
    {"torus", torus_kind},
    {"single_router", single_router_kind},
    {"butterfly", butterfly_kind},
    {"multibutterfly", multibutterfly_kind},
    {"fat_tree", fat_tree_kind},
    {"wrapped_butterfly", wrapped_butterfly_kind},
    {"shuffle_exchange", shuffle_exchange_kind},
    {"dragonfly", dragonfly_kind},
    {"slim_fly", slim_fly_kind},
    {"graph", graph_kind},
    {"cayley", cayley_kind},
});

}  // namespace

Keys topology_keys() {
  Keys keys{"kind"};
  for (const auto& [name, describe] : kTopologies) keys = keys + describe().keys();
  return keys + Keys{"links"} + rate_keys();
}

std::shared_ptr<const Topology> read_topology(Section& root, Scenario& scenario) {
  const Keys keys = topology_keys();
  Section section = root.nested(root.require("topology", "{kind: hypercube, dimensions: 6}"), keys);
  const auto& [name, describe] = section.require("kind", "hypercube").choice(kTopologies);
  section.record("kind", name);
  const TopologyKind kind = describe();
  const std::string_view size_key = kind.keys().front();

  const std::string what = fmt::format("a {}", name);
  // Another kind's key for the size is refused first, since that explains why this kind's own is missing.
  Keys mix_ups{"dimensions", "shape", "levels"};
  std::erase(mix_ups, size_key);
  section.refuse_unread(mix_ups, "kind", fmt::format("{}, which takes '{}'", what, size_key));

  const TopologySection reading{root, section, scenario};
  std::shared_ptr<const Topology> topology = kind.read(reading);
  if (!section.peek("terminals_per_router") && peek_collective(root).terminal_per_link) {
    // Only now is the number of links known. The second reading's warnings and files would be repeats.
    Scenario again{.model = scenario.model};
    topology = kind.read({root, section, again, {std::max(most_links_out(*topology), 1U)}});
  }
  reading.check_rated_links(*topology);
  read_rates(section, *topology, scenario.fabric.rates);
  section.refuse_unread(keys, "kind", what);
  const double routers = topology->routers();
  refuse_oversized_wiring(root, scenario.model, routers,
                          static_cast<double>(topology->total_ports()) / routers);
  root.record("topology", section.resolved());
  return topology;
}

}  // namespace flitwave
