// The table of topologies.
#include <fmt/format.h>

#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

struct TopologyKind {
  ReadTopology* read;
  std::string_view size_key;  // named when the scenario gives another kind's key for the size
};

constexpr auto kTopologies = std::to_array<Named<TopologyKind>>({
    {"hypercube", {read_hypercube, "dimensions"}},
    {"hyperx", {read_hyperx, "shape"}},
    {"mesh", {read_mesh, "shape"}},
    {"torus", {read_torus, "shape"}},
    {"single_router", {read_single_router, "terminals_per_router"}},
    {"butterfly", {read_butterfly, "dimensions"}},
    {"multibutterfly", {read_multibutterfly, "dimensions"}},
    {"fat_tree", {read_fat_tree, "levels"}},
    {"wrapped_butterfly", {read_wrapped_butterfly, "dimensions"}},
    {"shuffle_exchange", {read_shuffle_exchange, "dimensions"}},
    {"dragonfly", {read_dragonfly, "routers_per_group"}},
    {"slim_fly", {read_slim_fly, "q"}},
    {"graph", {read_graph, "edges"}},
    {"cayley", {read_cayley, "generators"}},
});

}  // namespace

Keys topology_keys() {
  return Keys{"kind", "dimensions", "shape", "terminals_per_router", "links_per_pair", "link_delay"} +
         Keys{"terminal_delay", "links", "degree", "levels", "multiplicity", "seed", "directed"} +
         Keys{"routers_per_group", "global_links", "groups", "local_delay", "global_delay", "q"} +
         Keys{"edges", "file", "routers", "generators", "subgroup"};
}

std::shared_ptr<const Topology> read_topology(Section& root, Scenario& scenario) {
  const Keys keys = topology_keys();
  Section section(root.require("topology", "{kind: hypercube, dimensions: 6}"), keys);
  const auto& [name, kind] = section.require("kind", "hypercube").choice(kTopologies);
  section.record("kind", name);

  const std::string what = fmt::format("a {}", name);
  // Another kind's key for the size is refused first, since that explains why this kind's own is missing.
  Keys mix_ups{"dimensions", "shape", "levels"};
  std::erase(mix_ups, kind.size_key);
  section.refuse_unread(mix_ups, "kind", fmt::format("{}, which takes '{}'", what, kind.size_key));

  std::shared_ptr<const Topology> topology = kind.read({root, section, scenario});
  if (!section.peek("terminals_per_router") && peek_collective(root).terminal_per_link) {
    // Only now is the number of links known. The second reading's warnings and files would be repeats.
    Scenario again{.model = scenario.model, .clock_picoseconds = scenario.clock_picoseconds};
    topology = kind.read({root, section, again, std::max(most_links_out(*topology), 1U)});
  }
  section.refuse_unread(keys, "kind", what);
  const double routers = topology->routers();
  refuse_oversized_wiring(root, scenario.model, routers,
                          static_cast<double>(topology->total_ports()) / routers);
  root.record("topology", section.resolved());
  return topology;
}

}  // namespace flitwave
