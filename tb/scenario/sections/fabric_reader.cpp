// The `routing`, `router` and `receivers` sections.

#include <fmt/format.h>

#include "flitwave/models/topology/up_down.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

/// Every routing key is accepted with every algorithm, so that one scenario can be run under each.
KeyTable routing_table(RoutingChoice& choice) {
  RoutingParams& params = choice.params;
  KeyTable table{{"algorithm", choice.algorithm, kRoutingAlgorithms},
                 {"order", params.order, kDimensionOrders},
                 {"weight", params.weight, kWeights},
                 {"bias", params.bias, 0, 1e9},
                 {"congestion", params.congestion, kCongestionSignals},
                 {"allow_deadlock", choice.allow_deadlock}};
  for (const auto& [algorithm, kind] : kRoutingAlgorithms) {
    for (const auto& [name, member, least, most] : kind.keys) {
      if (const auto* const count = std::get_if<unsigned RoutingParams::*>(&member)) {
        table.emplace_back(name, params.**count, least, most);
      } else {
        table.emplace_back(name, params.*std::get<CandidateSet RoutingParams::*>(member), kCandidateSets);
      }
    }
  }
  return table;
}

/// Reroutes a tabulated topology by the up*/down* rule if its shortest paths need more VCs than there are.
std::shared_ptr<const Topology> fit_to_vcs(Section& root, const std::shared_ptr<const Topology>& topology,
                                           unsigned legs, Scenario& scenario) {
  const RouterParams& params = scenario.fabric.router;
  const unsigned per_lane = legs * params.vc_sets;
  const bool any_will_do = params.allow_deadlock || scenario.model == Model::steps;
  const unsigned vcs = any_will_do ? kMaxVcs : peek_router(root, "vcs", {.vcs = kMaxVcs}).vcs;
  const auto graph = std::dynamic_pointer_cast<const Graph>(topology);
  if (!graph || graph->lanes() * per_lane <= vcs) return topology;

  auto fitted = root.section("topology").blaming_keys([&] {
    return std::make_shared<const UpDown>(graph, vcs / per_lane, spare_memory());
  });
  const unsigned needed = graph->lanes() * per_lane;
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
  read_keys(section, routing_table(choice));
  root.record("routing", section.resolved());
  scenario.fabric.router.allow_deadlock = choice.allow_deadlock;
  if (choice.algorithm.follows_shortest_paths && peek_router(root, "switching").traits().uses_credits)
    topology = fit_to_vcs(root, topology, choice.algorithm.takes_intermediates ? 2 : 1, scenario);
  scenario.fabric.routing =
      section.blaming_keys([&] { return choice.algorithm.make(topology, choice.params); });
}

/// Lets zero through, so that `RouterParams::validate` can say how many are needed.
std::optional<unsigned> read_count_or_auto(Section& section, std::string_view key, unsigned most) {
  const std::optional<Value> value = section.take_unless(key, "auto");
  if (!value) return std::nullopt;
  return value->integer(0, most, fmt::format("auto, or a whole number from 1 to the limit of {}", most));
}

std::optional<FlitCount> read_buffer_flits(Section& section, std::string_view key) {
  const std::optional<FlitCount> flits = read_count_or_auto(section, key, kMaxFlits);
  section.record(key, flits ? Json(*flits) : Json("auto"));
  return flits;
}

KeyTable pipeline_table(Pipeline& stages) {
  constexpr Delay kMostCycles = 10'000;
  return {{"route", stages.route, 0, kMostCycles},
          {"vc_alloc", stages.vc_alloc, 0, kMostCycles},
          {"switch_alloc", stages.switch_alloc, 1, kMostCycles},
          {"crossbar", stages.crossbar, 0, kMostCycles},
          {"credit", stages.credit, 0, kMostCycles}};
}

KeyTable router_table(RouterParams& params) {
  const auto read_vcs = [&](Section& section, std::string_view key) {
    params.vcs = section.record(key, read_count_or_auto(section, key, kMaxVcs).value_or(params.vcs));
  };
  const auto read_pipeline = [&](Section& section, std::string_view key) {
    read_section(section, key, pipeline_table(params.pipeline));
  };
  KeyTable table{{"switching", params.switching, kSwitchings},
                 {"vcs", read_vcs},
                 {"buffer_flits", params.buffer_flits, read_buffer_flits},
                 {"flit_bytes", params.flit_bytes, 1, 65'536},
                 {"pipeline", read_pipeline},
                 {"vc_allocator", params.vc_allocator, kAllocators},
                 {"switch_allocator", params.switch_allocator, kAllocators},
                 {"arbiter", params.arbiter, kArbiters},
                 {"speculative", params.speculative},
                 {"wait_for_tail_credit", params.wait_for_tail_credit},
                 {"hold_switch", params.hold_switch}};
  for (const auto& [name, member, least, most] : kRouterCounts)
    table.emplace_back(name, params.*member, least, most);
  return table;
}

void read_router(Section& root, const Routing& routing, RouterParams& params) {
  Section section = root.section("router");
  params.switching = peek_router(root, "switching").switching;
  if (params.traits().uses_credits) {
    params.vcs = std::max(params.vcs, params.vcs_needed(routing));  // the value of `auto`
    read_keys(section, router_table(params));
  } else {
    params.vcs = params.vc_sets;
    params.pipeline.vc_alloc = 0;
    read_keys(section, router_table(params), {"switching", "flit_bytes", "pipeline"});
    section.refuse_unread(router_keys(), "switching",
                          fmt::format("a {} switch, which has no VCs, buffers or allocators",
                                      name_of(kSwitchings, params.switching)));
  }
  root.record("router", section.resolved());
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
  return {{"rate", receiver.rate, ReceiverParams::kLeastRate, 1},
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
    Section section(item, receiver_keys());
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
Keys router_keys() { return names_of(router_table); }
Keys pipeline_keys() { return names_of(pipeline_table); }
Keys receiver_keys() { return Keys{"terminals"} + names_of(receiver_table); }

RoutingChoice peek_routing(Section& root) {
  RoutingChoice choice{peek_collective(root).tolerates_loss ? kValiantRouting : kMinimalRouting};
  Section section = root.section("routing");
  read_keys(section, routing_table(choice));
  return choice;
}

RouterParams peek_router(Section& root, std::string_view key, RouterParams params) {
  Section section = root.section("router");
  read_keys(section, router_table(params), {key});
  return params;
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
  read_router(root, *fabric.routing, fabric.router);
  if (scenario.model == Model::steps)  // that model has no VCs or buffers, so too few are no fault
    return refuse_receivers(root, "the step model, in which a packet leaves as soon as it arrives");
  root.section("router").blaming_keys([&] { fabric.router.validate(*fabric.routing); });
  read_receivers(root, fabric);
}

}  // namespace flitwave
