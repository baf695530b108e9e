// The `routing` section.
#include <fmt/format.h>

#include "flitwave/models/topology/up_down.hpp"
#include "flitwave/tb/scenario/sections/plugin_reader.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/sections/table_reader.hpp"

namespace flitwave {
namespace {

/// The VCs that a packet may use, if `router.vcs` is left at `unless_given`.
unsigned vcs_in_a_set(Section& root, RouterParams params, unsigned unless_given) {
  unsigned vcs = params.vcs = peek_router(root, "vcs", {.vcs = unless_given}).vcs;
  if (!params.classes_list_vcs()) return vcs / params.all_vc_sets();
  for (const VcMask set : params.vcs_of_sets()) vcs = std::min<unsigned>(vcs, std::popcount(set));
  return vcs;
}

/// Reroutes a tabulated topology by the up*/down* rule if its shortest paths need more VCs than there are.
std::shared_ptr<const Topology> fit_to_vcs(Section& root, const std::shared_ptr<const Topology>& topology,
                                           const RoutingKind& kind, Scenario& scenario) {
  const RouterParams& params = scenario.fabric.router;
  const unsigned sets = params.classes_list_vcs() ? 1 : params.all_vc_sets();
  const unsigned legs = kind.takes_intermediates ? 2 : 1;
  const unsigned adaptive = kind.escapes ? 1 : 0;
  const bool any_will_do = params.allow_deadlock || scenario.model == Model::steps;
  const unsigned vcs = any_will_do ? kMaxVcs / sets : vcs_in_a_set(root, params, kMaxVcs);
  const auto graph = std::dynamic_pointer_cast<const Graph>(topology);
  if (!graph || graph->lanes() * legs + adaptive <= vcs) return topology;

  auto fitted = root.section("topology").blaming_keys([&] {
    return std::make_shared<const UpDown>(graph, (vcs - std::min(vcs, adaptive)) / legs, spare_memory());
  });
  const unsigned needed = (graph->lanes() * legs + adaptive) * sets;
  if (fitted->share_stretched() > 0) {
    scenario.warnings.push_back(
        fmt::format("shortest paths here need {} VCs, so routes follow the up*/down* rule, which lengthens "
                    "{:.3g}% of them",
                    needed <= kMaxVcs ? std::to_string(needed) : fmt::format("over {}", kMaxVcs),
                    100 * fitted->share_stretched()));
  }
  return fitted;
}

bool switches_use_credits(Section& root) { return peek_router(root, "switching").traits().uses_credits; }

void refuse_under_deflection(Section& root, const Section& routing, std::string_view what) {
  if (!switches_use_credits(root))
    routing.fail("algorithm", fmt::format("a deflection switch picks its own hops, so it takes no {}", what));
}

void build_algorithm(Section& root, Section& routing, const std::shared_ptr<const Topology>& topology,
                     const RoutingChoice& choice, Scenario& scenario) {
  const RoutingKind& kind = choice.algorithm;
  const bool needs_lanes = (kind.follows_shortest_paths || kind.escapes) && switches_use_credits(root);
  const std::shared_ptr<const Topology> fitted =
      needs_lanes ? fit_to_vcs(root, topology, kind, scenario) : topology;
  scenario.fabric.routing = routing.blaming_keys([&] { return kind.make(fitted, choice.params); });
}

void build_table(Section& root, Section& routing, const std::shared_ptr<const Topology>& topology,
                 const RoutingChoice& choice, Scenario& scenario) {
  refuse_under_deflection(root, routing, "table");
  scenario.fabric.routing = read_table_routing(routing, topology, choice, scenario);
}

void build_plugins_routing(Section& root, Section& routing, const std::shared_ptr<const Topology>& topology,
                           const RoutingChoice& choice, Scenario& scenario) {
  refuse_under_deflection(root, routing, "plug-in's routing");
  const PluginSettings settings = read_plugin_keys(routing, choice.plugin->keys, scenario.fabric.seed);
  scenario.fabric.routing =
      build_plugin(routing, "algorithm", *choice.plugin, settings, topology, choice.params);
}

constexpr RoutingRow kTableRow{{}, build_table};
constexpr RoutingRow kPluginRow{{}, build_plugins_routing};

/// The algorithms of models/, and then the table, which is read with the scenario and so has no factory
/// there.
constexpr auto kRoutingRows = [] {
  std::array<Named<RoutingRow>, kRoutingAlgorithms.size() + 1> rows{};
  std::ranges::transform(kRoutingAlgorithms, rows.begin(), [](const Named<RoutingKind>& each) {
    return Named<RoutingRow>{each.name, {each.value, build_algorithm}};
  });
  rows.back() = {"table", kTableRow};
  return rows;
}();

/// Every routing key is accepted with every algorithm, so that one scenario can be run under each.
KeyTable routing_table(RoutingChoice& choice) {
  RoutingParams& params = choice.params;
  const auto read_algorithm = [&choice](Section& section, std::string_view key) {
    choice.plugin =
        choose_with_plugins(section, key, kRoutingRows, choice.algorithm, section.plugins().routings);
    if (choice.plugin != nullptr) choice.algorithm = kPluginRow;
  };
  KeyTable table{{"algorithm", read_algorithm},
                 {"order", params.order, kDimensionOrders},
                 {"weight", params.weight, kWeights},
                 {"bias", params.bias, 0, 1e9},
                 {"congestion", params.congestion, kCongestionSignals},
                 {"allow_deadlock", choice.allow_deadlock}};
  for (const auto& [algorithm, kind] : kRoutingAlgorithms) {
    for (const auto& [name, member, least, most] : kind.keys) {
      if (const auto* const count = std::get_if<unsigned RoutingParams::*>(&member)) {
        table.emplace_back(name, params.**count, least, most);
      } else if (const auto* const selection = std::get_if<Selection RoutingParams::*>(&member)) {
        table.emplace_back(name, params.**selection, kSelections);
      } else {
        table.emplace_back(name, params.*std::get<CandidateSet RoutingParams::*>(member), kCandidateSets);
      }
    }
  }
  return table + KeyTable{{kNextHopsKey}, {kTableFileKey}};
}

}  // namespace

Keys routing_keys() { return names_of(routing_table) + valiant_step_keys(); }
Keys routing_names() { return row_names(kRoutingRows); }

RoutingChoice peek_routing(Section& root) {
  RoutingChoice choice{
      {peek_collective(root).tolerates_loss ? kValiantRouting : kMinimalRouting, build_algorithm}};
  Section section = root.section("routing");
  if (section.peek(kNextHopsKey) || section.peek(kTableFileKey)) choice.algorithm = kTableRow;
  read_keys(section, routing_table(choice));
  return choice;
}

void read_routing(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario) {
  RoutingChoice choice = peek_routing(root);
  if (choice.algorithm.fit_defaults != nullptr) {
    const RouterParams& router = scenario.fabric.router;
    const unsigned unless_given = std::min<unsigned>(RouterParams{}.vcs * router.owner_count(), kMaxVcs);
    choice.algorithm.fit_defaults(choice.params, *topology, vcs_in_a_set(root, router, unless_given));
  }
  Section section = root.section("routing");
  read_keys(section, routing_table(choice));  // again, so that a given key overrides a fitted default
  read_every_plugin_key(section, section.plugins().routings);
  scenario.fabric.router.allow_deadlock = choice.allow_deadlock;
  choice.algorithm.build(root, section, topology, choice, scenario);
  root.record("routing", section.resolved());
}

}  // namespace flitwave
