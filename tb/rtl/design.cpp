#include "flitwave/tb/rtl/design.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "flitwave/hw/switch/probe.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/route_selector.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

// The allocators grow with the square of the VCs, and the tools take minutes well before these limits.
constexpr unsigned kMostRtlVcs = 128;
constexpr FlitCount kDeepestRtlBuffer = 1024;
constexpr Delay kLongestRtlLink = 500;
constexpr unsigned kMostRtlFlitBytes = 256;
constexpr unsigned kMostRtlDraws = 16;
constexpr unsigned kMostPositionBits = 62;
constexpr RouterId kMostFollowedRouters = 4096;

[[noreturn]] void refuse_key(std::string_view key, std::string_view what) {
  throw InputError(fmt::format("{}: the RTL does not cover {}", key, what));
}

void require_covered(bool covered, std::string_view key, std::string_view what) {
  if (!covered) refuse_key(key, what);
}

Json setting(const Scenario& scenario, std::string key) {
  std::ranges::replace(key, '.', '/');
  return scenario.resolved.value(Json::json_pointer('/' + key), Json());
}

/// Refuses a key that has none of the values listed.
void require_among(const Scenario& scenario, const char* key, const std::vector<Json>& covered) {
  const Json value = setting(scenario, key);
  if (value.is_null() || std::ranges::count(covered, value) > 0) return;
  std::vector<std::string> choices(covered.size());
  std::ranges::transform(covered, choices.begin(), json_word);
  refuse_key(key, fmt::format("{}; it needs {}", excerpt(json_word(value)), fmt::join(choices, " or ")));
}

const Grid& covered_grid(const Scenario& scenario) {
  require_covered(scenario.model == Model::hardware, "steps", "the step model");
  require_covered(!scenario.faults, "faults", "faults");
  const Topology* const topology = &scenario.topology();
  require_covered(
      dynamic_cast<const Mesh*>(topology) != nullptr || dynamic_cast<const HyperX*>(topology) != nullptr,
      "topology.kind", fmt::format("a {}; it needs a hypercube, hyperx or mesh", topology->description()));
  const auto& grid = dynamic_cast<const Grid&>(*topology);
  for (const Grid::Dimension& dimension : grid.dimensions())
    require_covered(dimension.links == 1, "topology.links_per_pair", "parallel links");
  const LinkRates& rates = scenario.fabric.rates;
  require_covered(std::ranges::all_of(rates.tiers, [](double rate) { return rate == 1; }),
                  "topology.link_rate", "slow links");
  require_covered(rates.terminals == 1, "topology.terminal_rate", "slow links");
  require_covered(rates.slowest() == 1, "topology.links", "slow links");
  return grid;
}

void require_covered_router(const Scenario& scenario) {
  const std::vector<std::pair<const char*, std::vector<Json>>> covered{
      {"router.switching", {"wormhole"}},
      {"router.queueing", {"input"}},
      {"router.shared_flits", {0}},
      {"router.pipeline.route", {0, 1}},
      {"router.pipeline.vc_alloc", {0, 1}},
      {"router.pipeline.switch_alloc", {1}},
      {"router.pipeline.crossbar", {1}},
      {"router.pipeline.credit", {0}},
      {"router.arbiter", {"round_robin", "matrix"}},
      {"router.allocator_iterations", {1}},
      {"router.input_speedup", {1}},
      {"router.hold_switch", {false}},
      {"router.wait_for_tail_credit", {false}},
  };
  for (const auto& [key, values] : covered) require_among(scenario, key, values);
  const RouterParams& router = scenario.fabric.router;
  const Routing& routing = *scenario.fabric.routing;
  for (const auto& [key, kind] : {std::pair("router.vc_allocator", router.vc_allocator),
                                  std::pair("router.switch_allocator", router.switch_allocator)})
    require_covered(kind.closure == nullptr, key,
                    fmt::format("{}, which is a plug-in's", json_line(setting(scenario, key))));
  require_covered(router.classes.empty(), "router.classes", "traffic classes");
  require_covered(router.injection == Injection::interleaved, "router.injection", "injection by packet");
  if (!routing.traits().minimal) require_among(scenario, "routing.algorithm", {"minimal", "valiant", "ugal"});
  require_covered(router.vcs >= router.vcs_needed(routing), "routing.allow_deadlock",
                  "fewer VCs than the routing needs");
  require_covered(router.flit_bytes <= kMostRtlFlitBytes, "router.flit_bytes",
                  fmt::format("over {} bytes", kMostRtlFlitBytes));
  const unsigned ports = scenario.topology().ports(0);
  require_covered(ports * router.vcs <= kMostRtlVcs, "router.vcs",
                  fmt::format("over {} VCs in a router; this has {} of {}", kMostRtlVcs,
                              counted(ports, "port"), router.vcs));
}

/// All routers are the same hardware, so the links of a dimension must be alike. Returns one for each.
std::vector<LinkSpec> links_by_dimension(const FabricParams& fabric, const Grid& grid) {
  std::vector<LinkSpec> links(grid.tiers(), LinkSpec{.depth = 1});
  grid.for_each_link([&](Address from, const Wire& wire) {
    const Grid::Dimension& dimension = grid.dimension_of(from.port);
    require_covered(wire.delay == dimension.delay, "topology.links", "a link with a delay of its own");
    links[&dimension - grid.dimensions().data()] = fabric.link_from(from.router, wire);
  });
  for (const LinkSpec& link : links) {
    require_covered(link.timing.wire <= kLongestRtlLink, "topology.link_delay",
                    fmt::format("over {} cycles", kLongestRtlLink));
    require_covered(link.depth <= kDeepestRtlBuffer, "router.buffer_flits",
                    fmt::format("over {} flits", kDeepestRtlBuffer));
  }
  return links;
}

FlitCount common_terminal_depth(const FabricParams& fabric, const Grid& grid) {
  const FlitCount depth = fabric.injection_link(0).depth;
  for (TerminalId id = 0; id < grid.terminals(); ++id) {
    require_covered(fabric.injection_link(id).depth == depth, "topology.terminal_delay",
                    "terminals whose buffers differ; give router.terminal_buffer_flits");
    require_covered(fabric.ejection_link(id).depth == depth, "receivers",
                    "a receiver with buffer_flits of its own");
  }
  require_covered(depth <= kDeepestRtlBuffer, "router.terminal_buffer_flits",
                  fmt::format("over {} flits", kDeepestRtlBuffer));
  return depth;
}

/// A 32-bit field for each dimension, the last first.
std::string by_dimension(const std::vector<unsigned>& values) {
  return fmt::format("{{32'd{}}}", fmt::join(values.rbegin(), values.rend(), ", 32'd"));
}

bool is_output_first(const AllocatorKind& kind) { return kind.make == make_output_first_allocator; }
bool is_wavefront(const AllocatorKind& kind) { return kind.make == make_wavefront_allocator; }

}  // namespace

RtlDesign::RtlDesign(const Scenario& scenario) : fabric(scenario.fabric), grid(covered_grid(scenario)) {
  require_covered_router(scenario);
  links = links_by_dimension(fabric, grid);
  terminal_depth = common_terminal_depth(fabric, grid);

  const Routing& routing = *fabric.routing;
  valiant = routing.traits().intermediates == Intermediates::always;
  ugal = routing.traits().intermediates == Intermediates::when_lighter;
  random_routers = valiant ? 1 : 0;
  if (ugal) {
    const RoutingParams& params = routing.params();
    const CandidateSet candidates = resolve_candidates(params.candidates, grid);
    neighbour_offers = candidates == CandidateSet::random ? 0 : ports() - terminals();
    random_routers = candidates == CandidateSet::neighbours ? 0 : params.candidate_count;
    require_covered(random_routers <= kMostRtlDraws, "routing.candidate_count",
                    fmt::format("over {}", kMostRtlDraws));
    require_covered(params.bias == std::floor(params.bias), "routing.bias", "a fraction of a cycle");
    require_among(scenario, "routing.congestion", {"queued", "credits"});
  }

  data_bits = 8 * fabric.router.flit_bytes;
  vc_bits = bits_for(fabric.router.vcs - 1);
  terminal_bits = bits_for(terminals() - 1);
  for (const Grid::Dimension& dimension : grid.dimensions())
    coordinate_bits = std::max(coordinate_bits, bits_for(dimension.size - 1));
  position_bits = coordinate_bits * grid.tiers();
  require_covered(position_bits <= kMostPositionBits, "topology.shape",
                  "so many dimensions beside one so long");
  require_covered(header_bits() <= data_bits, "router.flit_bytes",
                  fmt::format("a flit that cannot hold its header of {} bits; it needs {}", header_bits(),
                              (header_bits() + 7) / 8));
}

std::string RtlDesign::parameters() const {
  const RouterParams& router = fabric.router;
  const RoutingParams& routing = fabric.routing->params();
  std::vector<unsigned> sizes;
  std::vector<unsigned> delays;
  std::vector<unsigned> depths;
  for (std::size_t at = 0; at < links.size(); ++at) {
    sizes.push_back(grid.dimensions().empty() ? 1 : grid.dimensions()[at].size);
    delays.push_back(links[at].timing.wire);
    depths.push_back(links[at].depth);
  }
  std::string text =
      "// The parameters of one scenario's router and fabric, as Flitwave wrote them. See fw.sv.\n";
  const auto define = [&](const char* name, const auto& value) {
    text += fmt::format("`define FW_{} {}\n", name, value);
  };
  const auto flag = [&](const char* name, bool on) { define(name, on ? "1'b1" : "1'b0"); };
  flag("MESH", dynamic_cast<const Mesh*>(&grid) != nullptr);
  define("ROUTERS", grid.routers());
  define("DIMENSIONS", links.size());
  define("COORDINATE_BITS", coordinate_bits);
  define("SIZES", by_dimension(sizes));
  define("LINK_DELAYS", by_dimension(delays));
  define("DEPTHS", by_dimension(depths));
  define("TERMINALS", terminals());
  define("TERMINAL_DEPTH", terminal_depth);
  define("VCS", router.vcs);
  define("VC_SETS", router.vc_sets);
  define("DATA_BITS", data_bits);
  flag("LOOKAHEAD", router.pipeline.route == 0);
  flag("SAME_CYCLE_ALLOCATION", router.pipeline.vc_alloc == 0);
  flag("SPECULATIVE", router.speculative && router.pipeline.vc_alloc > 0);
  flag("SPECULATION_YIELDS", router.switch_allocator.speculation_yields);
  flag("VC_WAVEFRONT", is_wavefront(router.vc_allocator));
  flag("VC_OUTPUT_FIRST", is_output_first(router.vc_allocator));
  flag("SWITCH_WAVEFRONT", is_wavefront(router.switch_allocator));
  flag("SWITCH_OUTPUT_FIRST", is_output_first(router.switch_allocator));
  flag("MATRIX_ARBITERS", router.arbiter == ArbiterKind::matrix);
  flag("HIGH_FIRST", routing.order == DimensionOrder::high_first);
  flag("VALIANT", valiant);
  flag("UGAL", ugal);
  define("RANDOM_ROUTERS", random_routers);
  flag("OFFERS_NEIGHBOURS", neighbour_offers > 0);
  flag("WEIGHS_PROPAGATION", ugal && routing.weight != Weight::hops);
  flag("PROPAGATION_FADES", ugal && routing.weight == Weight::fading);
  flag("DISCOUNTS_CREDIT_LOOP", ugal && routing.congestion == CongestionSignal::queued);
  define("BIAS", ugal ? std::llround(routing.bias) : 0);
  return text;
}

std::string RtlDesign::router_parameters() const {
  RtlDesign alone = *this;
  for (LinkSpec& link : alone.links) link.timing.wire = ugal ? link.timing.wire : 1;
  return alone.parameters();
}

void RtlDesign::require_small_fabric(std::string_view job) const {
  if (grid.routers() <= kMostFollowedRouters) return;
  throw InputError(fmt::format("topology: {} has a limit of {}, and this has {}", job,
                               counted(kMostFollowedRouters, "router"), grouped(grid.routers())));
}

std::uint64_t RtlDesign::position_of(RouterId router) const {
  std::uint64_t position = 0;
  for (unsigned shift = 0; const Grid::Dimension& dimension : grid.dimensions()) {
    position |= std::uint64_t{grid.coordinate(router, dimension)} << shift;
    shift += coordinate_bits;
  }
  return position;
}

unsigned RtlDesign::pin_bits(Pin pin) const {
  if (pin == kPosition) return position_bits;
  if (pin == kRandom) return terminals() * kDrawsPerTerminal * draw_bits();
  if (pin == kValidIn || pin == kValidOut) return ports();
  return ports() * (pin == kFlitIn || pin == kFlitOut ? flit_bits() : fabric.router.vcs);
}

}  // namespace flitwave
