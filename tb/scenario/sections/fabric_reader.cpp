#include <numeric>

#include <fmt/format.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/up_down.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/memory.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

constexpr Delay kMaxStageCycles = 10'000;
constexpr unsigned kMaxCandidates = 1024;
constexpr unsigned kUsualVcs = 4;

/// A count that may be `auto`. Zero is let through, for `RouterParams::validate` to say how many are needed.
std::optional<unsigned> read_count_or_auto(Section& section, std::string_view key, unsigned most) {
  const std::optional<Value> value = section.take(key);
  if (!value || value->is_word("auto")) return std::nullopt;
  const std::int64_t count = parse_integer(value->node().text).value_or(-1);
  if (count < 0 || count > most)
    value->expected(fmt::format("auto, or a whole number from 1 to the limit of {}", most));
  return static_cast<unsigned>(count);
}

/// Tabulated routes turn to up*/down* where their shortest paths need more VCs than there are.
std::shared_ptr<const Topology> fit_to_vcs(Section& root, const std::shared_ptr<const Topology>& topology,
                                           unsigned legs, Scenario& scenario) {
  const RouterParams& params = scenario.fabric.router;
  Section router = root.section("router", keys_of("router"));
  const unsigned per_lane = legs * params.vc_sets;
  const bool any_will_do = params.allow_deadlock || scenario.model == Model::steps;
  const unsigned vcs = any_will_do ? kMaxVcs : read_count_or_auto(router, "vcs", kMaxVcs).value_or(kMaxVcs);
  const auto graph = std::dynamic_pointer_cast<const Graph>(topology);
  if (!graph || graph->lanes() * per_lane <= vcs) return topology;

  auto fitted = root.section("topology", keys_of("topology")).blaming_keys([&] {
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

/// Every routing key is accepted with every algorithm, so that one scenario can be run under each.
void read_routing(Section& root, std::shared_ptr<const Topology> topology, Scenario& scenario) {
  FabricParams& fabric = scenario.fabric;
  Section section = root.section("routing", keys_of("routing"));
  MakeRouting* const make = section.choice("algorithm", kRoutingAlgorithms, algorithm_of(root));
  RoutingParams params;
  params.order = section.choice("order", kDimensionOrders, params.order);
  params.weight = section.choice("weight", kWeights, params.weight);
  params.bias = section.number("bias", params.bias, 0, 1e9);
  params.candidates = section.choice("candidates", kCandidateSets, params.candidates);
  params.candidate_count = section.integer("candidate_count", params.candidate_count, 1, kMaxCandidates);
  params.detour_budget = section.integer("detour_budget", params.detour_budget, 0, kMaxVcs - 1);
  params.congestion = section.choice("congestion", kCongestionSignals, params.congestion);
  fabric.router.allow_deadlock = section.flag("allow_deadlock", false);
  const bool two_legs = takes_intermediates(root);
  if ((two_legs || make == make_minimal_routing) && !is_bufferless(root))
    topology = fit_to_vcs(root, topology, two_legs ? 2 : 1, scenario);
  fabric.routing = section.blaming_keys([&] { return make(topology, params); });
  root.record("routing", section.resolved());
}

Pipeline read_pipeline(Section& router, Pipeline pipeline) {
  Section section = router.section("pipeline", keys_of("router.pipeline"));
  pipeline.route = section.integer("route", pipeline.route, 0, kMaxStageCycles);
  pipeline.vc_alloc = section.integer("vc_alloc", pipeline.vc_alloc, 0, kMaxStageCycles);
  pipeline.switch_alloc = section.integer("switch_alloc", pipeline.switch_alloc, 1, kMaxStageCycles);
  pipeline.crossbar = section.integer("crossbar", pipeline.crossbar, 0, kMaxStageCycles);
  pipeline.credit = section.integer("credit", pipeline.credit, 0, kMaxStageCycles);
  router.record("pipeline", section.resolved());
  return pipeline;
}

void read_deflection_router(Section& section, RouterParams& params) {
  params.vcs = params.vc_sets;
  params.flit_bytes = read_flit_bytes(section);
  params.pipeline = read_pipeline(section, {.vc_alloc = 0});
  section.refuse_unread(keys_of("router"), "switching",
                        "a deflection switch, which has no VCs, buffers or allocators");
}

void read_buffered_router(Section& section, const Routing& routing, RouterParams& params) {
  const unsigned enough_vcs = std::max(kUsualVcs, params.vcs_needed(routing));
  params.vcs = section.record("vcs", read_count_or_auto(section, "vcs", kMaxVcs).value_or(enough_vcs));
  params.buffer_flits = read_count_or_auto(section, "buffer_flits", kMaxFlits);
  section.record("buffer_flits", params.buffer_flits ? Json(*params.buffer_flits) : Json("auto"));
  params.flit_bytes = read_flit_bytes(section);
  params.pipeline = read_pipeline(section, {});
  params.vc_allocator = section.choice("vc_allocator", kAllocators, params.vc_allocator);
  params.switch_allocator = section.choice("switch_allocator", kAllocators, params.switch_allocator);
  params.arbiter = section.choice("arbiter", kArbiters, params.arbiter);
  params.speculative = section.flag("speculative", params.speculative);
  params.wait_for_tail_credit = section.flag("wait_for_tail_credit", params.wait_for_tail_credit);
  params.hold_switch = section.flag("hold_switch", params.hold_switch);
  params.input_speedup = section.integer("input_speedup", params.input_speedup, 1, kMaxVcs);
  params.allocator_iterations =
      section.integer("allocator_iterations", params.allocator_iterations, 1, kMaxPorts);
  params.shared_flits = section.integer("shared_flits", params.shared_flits, 0, kMaxFlits);
}

void read_router(Section& root, const Routing& routing, RouterParams& params) {
  Section section = root.section("router", keys_of("router"));
  params.switching = section.choice("switching", kSwitchings, params.switching);
  !params.traits().uses_credits ? read_deflection_router(section, params)
                                : read_buffered_router(section, routing, params);
  root.record("router", section.resolved());
}

bool lists_receivers(const Section& root) {
  const std::optional<Value> given = root.peek("receivers");
  return given && !given->is_word("none") && !(given->is_list() && given->node().items.empty());
}

std::vector<TerminalId> read_receiver_terminals(Section& section, TerminalId count) {
  const Value given = section.require("terminals", "[15]");
  std::vector<TerminalId> terminals;
  if (given.is_word("all")) {
    section.record("terminals", "all");
    terminals.resize(count);
    std::iota(terminals.begin(), terminals.end(), 0);
    return terminals;
  }
  for (const Value& item : given.list("a list of terminals, such as [15], or all"))
    terminals.push_back(static_cast<TerminalId>(item.integer(0, count - 1)));
  if (terminals.empty()) given.expected("at least one terminal, or all");
  return section.record("terminals", terminals);
}

Json read_receiver(Section section, FabricParams& fabric) {
  const std::vector<TerminalId> terminals =
      read_receiver_terminals(section, fabric.routing->topology().terminals());
  ReceiverParams receiver;
  receiver.rate = section.number("rate", receiver.rate, ReceiverParams::kLeastRate, 1);
  receiver.buffer_flits = read_count_or_auto(section, "buffer_flits", kMaxFlits);
  section.record("buffer_flits", receiver.buffer_flits ? Json(*receiver.buffer_flits) : Json("auto"));
  section.blaming_keys([&] { fabric.validate(receiver); });
  for (const TerminalId terminal : terminals) {
    if (!fabric.receivers.emplace(terminal, receiver).second)
      section.fail("terminals", fmt::format("terminal {} is listed twice among the receivers", terminal));
  }
  return section.resolved();
}

void read_receivers(Section& root, FabricParams& fabric) {
  if (!lists_receivers(root)) return;
  if (!fabric.router.traits().uses_credits)
    refuse_receivers(root, "deflection switches, which have no credits to withhold");
  Json resolved = Json::array();
  for (const Value& item :
       root.take("receivers")->list("a list such as [{terminals: [15], rate: 0.25}], or none"))
    resolved.push_back(read_receiver({item, keys_of("receivers.N")}, fabric));
  root.record("receivers", resolved);
}

}  // namespace

void refuse_receivers(const Section& root, std::string_view what) {
  if (lists_receivers(root))
    root.fail("receivers",
              fmt::format("this key does not apply to {}; 'receivers: none' turns it off", what));
}

MakeRouting* algorithm_of(Section& root) {
  MakeRouting* const usual =
      collective_of(root) == CollectiveKind::dispersal ? make_valiant_routing : make_minimal_routing;
  return root.section("routing", keys_of("routing")).choice("algorithm", kRoutingAlgorithms, usual);
}

bool is_bufferless(Section& root) {
  return root.section("router", keys_of("router")).choice("switching", kSwitchings, Switching::wormhole) ==
         Switching::deflection;
}

bool takes_intermediates(Section& root) {
  MakeRouting* const make = algorithm_of(root);
  return make == make_valiant_routing || make == make_ugal_routing;
}

DimensionOrder dimension_order(Section& root) {
  return root.section("routing", keys_of("routing")).choice("order", kDimensionOrders, RoutingParams{}.order);
}

unsigned read_flit_bytes(Section& router) {
  return router.integer("flit_bytes", RouterParams{}.flit_bytes, 1, 65'536);
}

void read_fabric(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario) {
  FabricParams& fabric = scenario.fabric;
  fabric.router.vc_sets = scenario.traffic.has_replies() ? 2 : 1;
  read_routing(root, topology, scenario);
  fabric.router.longest_packet = scenario.traffic.longest_packet();
  read_router(root, *fabric.routing, fabric.router);
  if (scenario.model == Model::steps)  // it has no VCs or buffers to run short of
    return refuse_receivers(root, "the step model, in which a packet leaves as soon as it arrives");
  root.section("router", keys_of("router")).blaming_keys([&] { fabric.router.validate(*fabric.routing); });
  read_receivers(root, fabric);
}

}  // namespace flitwave
