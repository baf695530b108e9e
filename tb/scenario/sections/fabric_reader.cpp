// The `routing` and `receivers` sections, and how the fabric is fitted to the traffic.
#include <fmt/format.h>

#include "flitwave/models/topology/up_down.hpp"
#include "flitwave/tb/scenario/sections/plugin_reader.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/sections/table_reader.hpp"

namespace flitwave {
namespace {

/// A table is read with the scenario, so it has no factory among the algorithms.
constexpr RoutingKind kTableRouting{};
constexpr auto kRoutingChoices = [] {
  std::array<Named<RoutingKind>, kRoutingAlgorithms.size() + 1> choices{};
  *std::ranges::copy(kRoutingAlgorithms, choices.begin()).out = {"table", kTableRouting};
  return choices;
}();

/// Every routing key is accepted with every algorithm, so that one scenario can be run under each.
KeyTable routing_table(RoutingChoice& choice) {
  RoutingParams& params = choice.params;
  const auto read_algorithm = [&choice](Section& section, std::string_view key) {
    choice.plugin =
        choose_with_plugins(section, key, kRoutingChoices, choice.algorithm, section.plugins().routings);
    if (choice.plugin != nullptr) choice.algorithm = {};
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

void read_routing(Section& root, std::shared_ptr<const Topology> topology, Scenario& scenario) {
  RoutingChoice choice = peek_routing(root);
  Section section = root.section("routing");
  if (choice.algorithm.make == make_omniwar_routing) {
    const RouterParams& router = scenario.fabric.router;
    const unsigned unless_given = std::min<unsigned>(RouterParams{}.vcs * router.owner_count(), kMaxVcs);
    choice.params.detour_budget = default_detour_budget(*topology, vcs_in_a_set(root, router, unless_given));
  }
  read_keys(section, routing_table(choice));
  read_every_plugin_key(section, section.plugins().routings);
  scenario.fabric.router.allow_deadlock = choice.allow_deadlock;
  const bool uses_credits = peek_router(root, "switching").traits().uses_credits;
  if (choice.plugin != nullptr) {
    if (!uses_credits)
      section.fail("algorithm", "a deflection switch picks its own hops, so it takes no plug-in's routing");
    const PluginSettings settings = read_plugin_keys(section, choice.plugin->keys, scenario.fabric.seed);
    scenario.fabric.routing =
        build_plugin(section, "algorithm", *choice.plugin, settings, topology, choice.params);
  } else if (choice.algorithm == kTableRouting) {
    if (!uses_credits)
      section.fail("algorithm", "a deflection switch picks its own hops, so it takes no table");
    scenario.fabric.routing = read_table_routing(section, topology, choice, scenario);
  } else {
    if ((choice.algorithm.follows_shortest_paths || choice.algorithm.escapes) && uses_credits)
      topology = fit_to_vcs(root, topology, choice.algorithm, scenario);
    scenario.fabric.routing =
        section.blaming_keys([&] { return choice.algorithm.make(topology, choice.params); });
  }
  root.record("routing", section.resolved());
}

bool lists_receivers(const Section& root) {
  const std::optional<Value> given = root.peek("receivers");
  return given && !given->is_word("none") && !(given->is_list() && given->node().items.empty());
}

std::vector<TerminalId> read_receiver_terminals(Section& section, TerminalId count) {
  const Value given = section.require("terminals", "[15]");
  if (given.is_word("all")) {
    section.record("terminals", "all");
    return id_range(0, count);
  }
  const std::vector<TerminalId> terminals =
      given.integers("a list of terminals, such as [15], or all", 0, count - 1);
  if (terminals.empty()) given.expected("at least one terminal, or all");
  return section.record("terminals", terminals);
}

KeyTable receiver_table(ReceiverParams& receiver) {
  return {rate_key("rate", receiver.rate, ReceiverParams::kLeastRate),
          {"buffer_flits", receiver.buffer_flits, read_buffer_flits}};
}

void read_receivers(Section& root, FabricParams& fabric) {
  if (!lists_receivers(root)) return;
  if (!fabric.router.traits().uses_credits) {
    refuse_receivers(root, fmt::format("{} switches, which have no credits to withhold",
                                       name_of(kSwitchings, fabric.router.switching)));
  }
  Json resolved = Json::array();
  for (const Value& item :
       root.take("receivers")->list("a list such as [{terminals: [15], rate: 0.25}], or none")) {
    Section section = root.nested(item, receiver_keys());
    const std::vector<TerminalId> terminals =
        read_receiver_terminals(section, fabric.routing->topology().terminals());
    ReceiverParams receiver;
    read_keys(section, receiver_table(receiver));
    section.blaming_keys([&] { fabric.validate(receiver); });
    for (const TerminalId terminal : terminals) {
      if (!fabric.receivers.emplace(terminal, receiver).second)
        section.fail("terminals", fmt::format("terminal {} is listed twice among the receivers", terminal));
    }
    resolved.push_back(section.resolved());
  }
  root.record("receivers", resolved);
}

}  // namespace

Keys routing_keys() { return names_of(routing_table) + valiant_step_keys(); }
Keys receiver_keys() { return Keys{"terminals"} + names_of(receiver_table); }

RoutingChoice peek_routing(Section& root) {
  RoutingChoice choice{peek_collective(root).tolerates_loss ? kValiantRouting : kMinimalRouting};
  Section section = root.section("routing");
  if (section.peek(kNextHopsKey) || section.peek(kTableFileKey)) choice.algorithm = kTableRouting;
  read_keys(section, routing_table(choice));
  return choice;
}

void refuse_receivers(const Section& root, std::string_view what) {
  if (lists_receivers(root))
    root.fail("receivers",
              fmt::format("this key does not apply to {}; 'receivers: none' turns it off", what));
}

void read_fabric(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario) {
  FabricParams& fabric = scenario.fabric;
  fabric.router.vc_sets = scenario.traffic.has_replies() ? 2 : 1;
  fabric.router.longest_packet = scenario.traffic.longest_packet();
  read_routing(root, topology, scenario);
  read_router(root, scenario);
  if (scenario.model == Model::steps) {  // that model has no VCs or buffers, so too few are no fault
    refuse_slow_links(root, fabric.rates, "the step model, in which every link takes a packet in a step");
    return refuse_receivers(root, "the step model, in which a packet leaves as soon as it arrives");
  }
  root.section("router").blaming_keys([&] { fabric.router.validate(*fabric.routing); });
  read_receivers(root, fabric);
}

}  // namespace flitwave
