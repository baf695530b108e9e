// The table of topologies, and the keys that they share.
#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/models/topology/graph.hpp"
#include "flitwave/tb/scenario/topology_section.hpp"

namespace flitwave {
namespace {

struct TopologyKind {
  ReadTopology* read;
  std::string_view size_key;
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

std::pair<RouterId, RouterId> read_router_pair(const Value& value, RouterId routers) {
  constexpr std::string_view kExpected = "two routers, such as [0, 1]";
  const std::vector<Value> ends = value.list(kExpected);
  if (ends.size() != 2) value.expected(kExpected);
  return {static_cast<RouterId>(ends[0].integer(0, routers - 1)),
          static_cast<RouterId>(ends[1].integer(0, routers - 1))};
}

Delay TopologySection::delay(std::string_view key) const {
  const std::optional<Value> value = keys.take(key);
  return keys.record<Delay>(key, value ? delay_of(*value) : 1);
}

TerminalParams TopologySection::terminals() const {
  return {keys.integer("terminals_per_router", usual_terminals, 1, kMaxPorts), delay("terminal_delay")};
}

unsigned TopologySection::required(std::string_view key, unsigned example, unsigned least,
                                   unsigned most) const {
  return keys.record(key,
                     static_cast<unsigned>(keys.require(key, std::to_string(example)).integer(least, most)));
}

unsigned TopologySection::dimensions(unsigned least) const {
  const Value value = keys.require("dimensions", "6");
  if (value.is_list()) value.expected("the number of dimensions, such as 6");
  const std::int64_t count = value.integer(least, kMaxCount);
  if (count > kMaxDimensions)
    value.fail(fmt::format("more than {} dimensions is more than the limit of {} routers", kMaxDimensions,
                           kMaxRouters));
  return keys.record("dimensions", static_cast<unsigned>(count));
}

std::shared_ptr<const Topology> TopologySection::tabulate(Network network, const std::string& description,
                                                          std::string_view size_key) const {
  override_links(network);
  try {
    return std::make_shared<Graph>(std::move(network), description);
  } catch (const ParameterError& error) {
    keys.fail(size_key, error.what());
  }
}

std::shared_ptr<const Topology> read_topology(Section& root, Scenario& scenario) {
  const Keys& keys = keys_of("topology");
  Section section(root.require("topology", "{kind: hypercube, dimensions: 6}"), keys);
  const auto& [name, kind] = section.require("kind", "hypercube").choice(kTopologies);
  section.record("kind", name);

  const std::string what = fmt::format("a {}", name);
  Keys mix_ups{"dimensions", "shape", "levels"};  // named before the missing key that they stand for
  std::erase(mix_ups, kind.size_key);
  section.refuse_unread(mix_ups, "kind", fmt::format("{}, which takes '{}'", what, kind.size_key));

  std::shared_ptr<const Topology> topology = kind.read({root, section, scenario});
  if (!section.peek("terminals_per_router") && needs_terminal_per_link(root)) {
    Scenario again{.model = scenario.model,
                   .clock_picoseconds = scenario.clock_picoseconds};  // its warnings are given already
    topology = kind.read({root, section, again, std::max(most_links_out(*topology), 1U)});
  }
  section.refuse_unread(keys, "kind", what);
  refuse_oversized_wiring(root, scenario.model, *topology);
  root.record("topology", section.resolved());
  return topology;
}

}  // namespace flitwave
