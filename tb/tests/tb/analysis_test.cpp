#include "flitwave/tb/analysis/analysis.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/tb/analysis/cheap_analysis.hpp"
#include "models/analysis_fabrics.hpp"

namespace flitwave::analysis_test {
namespace {

using testing::HasSubstr;

FabricParams fabric(const std::shared_ptr<const Topology>& topology, MakeRouting* make = make_minimal_routing,
                    const RouterParams& router = {}) {
  return {make(topology, {}), router};
}

Json analysis_of(const FabricParams& params, MakePattern* make = make_uniform) {
  return analyze(params, steady(params.routing->topology(), make), std::nullopt);
}

std::unique_ptr<Pattern> make_uniform_without_self(const Topology& topology,
                                                   const PatternParams& /*params*/) {
  struct WithoutSelf final : Pattern {
    explicit WithoutSelf(TerminalId count) : terminals(count) {}
    TerminalId destination(TerminalId source, Random& random) const override {
      return (source + 1 + random.below(terminals - 1)) % terminals;
    }
    double chance(TerminalId source, TerminalId to) const override {
      return source == to ? 0 : 1.0 / (terminals - 1);
    }
    TerminalId terminals;
  };
  return std::make_unique<WithoutSelf>(topology.terminals());
}

constexpr std::array kTablePatterns{make_uniform,   make_uniform_without_self, make_tornado,
                                    make_transpose, make_bit_reverse,          make_bit_complement};
constexpr double kUnfit = -1;  // the pattern does not fit the fabric

/// The busiest link's load when every terminal sends a flit a cycle, computed separately in exact fractions.
struct KnownLoads {
  std::shared_ptr<const Topology> topology;
  std::array<double, kTablePatterns.size()> minimal;
  double valiant;  // the same for all these patterns
};

std::vector<KnownLoads> known_loads() {
  return {
      {grid<HyperX>(2, 6, 1), {1.0 / 2, 32.0 / 63, 0, 4, 4, 1}, 1},
      {grid<HyperX>(2, 10, 1), {1.0 / 2, 512.0 / 1023, 0, 16, 16, 1}, 1},
      {grid<HyperX>(4, 2, 4), {1, 64.0 / 63, 4, 2, 4, 4}, 2},
      {grid<HyperX>(4, 2, 8), {2, 256.0 / 127, 8, kUnfit, 4, 8}, 4},
      {grid<HyperX>(8, 2, 4), {1.0 / 2, 128.0 / 255, 4, 2, 4, 4}, 1},
      {grid<HyperX>(8, 2, 8), {1, 512.0 / 511, 8, kUnfit, 8, 8}, 2},
      {grid<Mesh>(8, 2, 1), {2, 128.0 / 63, 3, 7, 7, 4}, 4},
      {grid<Torus>(8, 2, 1), {1, 64.0 / 63, 3, 7.0 / 2, 7.0 / 2, 2}, 2},
  };
}

void expect_load(const Json& analysis, double load) {
  EXPECT_NEAR(analysis.at("link_load").get<double>(), load, 1e-7);
  EXPECT_NEAR(analysis.at("ideal_throughput").get<double>(), 1 / std::max(1.0, load), 1e-7);
  EXPECT_EQ(analysis.at("deadlock_free"), true);
}

TEST(Analysis, ReproducesKnownChannelLoads) {
  for (const KnownLoads& known : known_loads()) {
    for (std::size_t index = 0; index < kTablePatterns.size(); ++index) {
      if (known.minimal[index] == kUnfit) continue;
      SCOPED_TRACE(known.topology->description() + ", pattern " + std::to_string(index));
      expect_load(analysis_of(fabric(known.topology), kTablePatterns[index]), known.minimal[index]);
      if (known.topology->routers() > 64 && index > 0) continue;  // for the test's speed
      expect_load(analysis_of(fabric(known.topology, make_valiant_routing), kTablePatterns[index]),
                  known.valiant);
    }
  }
}

TEST(Analysis, CountsTheHardwareOfConnectedPortsOnly) {
  const auto line = std::make_shared<Mesh>(GridParams{{{.size = 3, .link_delay = 10}}});
  const Json analysis =
      analysis_of(fabric(line, make_minimal_routing, {.vcs = 2, .shared_flits = 5, .input_speedup = 2}));
  const int credit_loop = 2 * 10 + 3;
  EXPECT_EQ(analysis.at("links"), 4);
  EXPECT_EQ(analysis.at("diameter"), 2);
  EXPECT_EQ(analysis.at("buffer_bits"), (4 * (2 * credit_loop + 5) + 3 * (2 * 8 + 5)) * 16 * 8);
  EXPECT_EQ(analysis.at("crosspoints"), 2 * (2 * 2 + 3 * 3 + 2 * 2));
}

TEST(Analysis, ZeroLoadLatencyFollowsTheTimingContract) {
  const auto latency = [](MakeRouting* make, const RouterParams& router) {
    return analysis_of(fabric(grid<HyperX>(2, 6), make, router)).at("zero_load_latency").get<double>();
  };
  const int routers = 1 + 6 / 2;
  const int plain = 5 * routers + 4 + 1;
  EXPECT_EQ(latency(make_minimal_routing, {}), plain);
  EXPECT_EQ(latency(make_ugal_routing, {}), plain);
  EXPECT_EQ(latency(make_valiant_routing, {}), plain + 5 * 3);
  EXPECT_EQ(latency(make_minimal_routing, {.switching = Switching::store_and_forward}), plain + routers * 3);
  EXPECT_EQ(latency(make_minimal_routing, {.buffer_flits = 1}), plain + 3 * (5 - 1));
  EXPECT_EQ(latency(make_valiant_routing, {.buffer_flits = 1, .shared_flits = 1}), plain + 5 * 3 + (5 - 2));
}

TEST(Analysis, AHotspotIsBoundByItsEjectionLink) {
  const auto cube = grid<HyperX>(2, 4);
  const Json analysis =
      analyze(fabric(cube), steady(*cube, make_hotspot, {.hotspots = {5}, .hotspot_share = 0.2}), {});
  EXPECT_EQ(analysis.at("ideal_throughput"), 1 / (16 * 0.2 + 0.8));
  EXPECT_EQ(analysis.at("bottlenecks"),
            Json::parse(
                R"({"count": 1, "load": 4.0, "list": [{"kind": "ejection", "terminal": 5, "load": 4.0}]})"));
}

TEST(Analysis, DirectedPacketsAndBatchesAreDemands) {
  const auto line = grid<Mesh>(4, 1);
  const Json directed = analyze(fabric(line), {.packets = {{0, 0, 2, 6}, {9, 1, 3, 2}}}, {});
  EXPECT_EQ(directed.at("zero_load_latency"), 5 * 3 + 4 + 1);
  EXPECT_EQ(directed.at("ideal_throughput"), 0.25);
  EXPECT_THAT(analysis_text(directed), HasSubstr("router 1 port 1 -> router 2"));

  Traffic batches = steady(*line, make_bit_complement);
  batches.flows[0].packets_per_terminal = 3;
  batches.flows.push_back({.pattern = make_map(*line, {.map = {0, 1, 2, 3}}),
                           .lengths = PacketLengths(4),
                           .packets_per_terminal = 1});
  EXPECT_NEAR(analyze(fabric(line), batches, {}).at("ideal_throughput").get<double>(), 4.0 / (2 * 3), 1e-8);
}

TEST(Analysis, AnIdleFlowKeepsItsBoundsAndNoTrafficHasNone) {
  const FabricParams mesh = fabric(grid<Mesh>(8, 2));
  Traffic idle = steady(mesh.routing->topology(), make_uniform);
  idle.flows[0].load = 0;
  EXPECT_EQ(analyze(mesh, idle, {}), analysis_of(mesh));
  EXPECT_TRUE(analyze(mesh, {}, {}).at("ideal_throughput").is_null());
  EXPECT_FALSE(cheap_analysis(mesh, {}).zero_load_latency);
}

TEST(Analysis, AdaptiveRoutingGetsABoundForAnyRouting) {
  // Half of a line of four sends 2 x 4 flits over 2 x 2 links.
  const Json complement = analysis_of(fabric(grid<HyperX>(4, 2, 4), make_ugal_routing), make_bit_complement);
  EXPECT_EQ(complement.at("ideal_throughput"), 0.5);
  EXPECT_EQ(complement.at("minimal_throughput"), 0.25);
  EXPECT_EQ(complement.at("valiant_throughput"), 0.5);
  EXPECT_THAT(analysis_text(complement), HasSubstr("no routing can beat"));
  EXPECT_THAT(analysis_text(complement), HasSubstr("the cut around coordinates 0 to 1 of dimension 0"));

  // Each terminal's flits take three hops in each ring, where its router has two links.
  const Json tornado = analysis_of(fabric(grid<Torus>(8, 2), make_ugal_routing), make_tornado);
  EXPECT_EQ(tornado.at("link_load"), 1.5);
  EXPECT_THAT(analysis_text(tornado), HasSubstr("the links of dimension 1"));
}

TEST(Analysis, FindsTheRingOfAOneVcTorus) {
  const Json analysis =
      analysis_of(fabric(grid<Torus>(5, 2), make_minimal_routing, {.vcs = 1, .allow_deadlock = true}));
  EXPECT_EQ(analysis.at("deadlock_free"), false);
  EXPECT_EQ(analysis.at("vcs_needed"), 2);
  const Json& cycle = analysis.at("dependency_cycle");
  ASSERT_EQ(cycle.size(), 5);
  for (std::size_t at = 0; at < 5; ++at) EXPECT_EQ(cycle[at].at("next"), cycle[(at + 1) % 5].at("router"));
  EXPECT_THAT(analysis_text(analysis), HasSubstr("VC 0 (class 0-1)"));
}

TEST(Analysis, EachVcSetNeedsItsOwnClasses) {
  const auto safe = [](unsigned vcs) {
    const RouterParams router{.vcs = vcs, .vc_sets = 2, .allow_deadlock = true};
    return analysis_of(fabric(grid<HyperX>(2, 3), make_valiant_routing, router)).at("deadlock_free");
  };
  EXPECT_EQ(safe(3), false);
  EXPECT_EQ(safe(4), true);
}

TEST(Analysis, ListsARoutersRoutes) {
  const FabricParams ring = fabric(std::make_shared<Torus>(GridParams{{{4, 2, 7}}}));
  const Json analysis = analyze(ring, {}, 1);
  EXPECT_EQ(analysis.at("routes").at("destinations").size(), 3);
  EXPECT_EQ(analysis.at("routes").at("destinations").at(2), Json::parse(R"({"destination": 3, "routes": [
    {"port": 1, "links": 2, "next": 2, "classes": [0], "hops": 2, "propagation": 14, "detour": false},
    {"port": 3, "links": 2, "next": 0, "classes": [1], "hops": 2, "propagation": 14, "detour": false}]})"));
  EXPECT_THAT(analysis_text(analysis), testing::ContainsRegex("3 +3-4 +0 +1 +2 +14\n"));
  EXPECT_THROW(analyze(ring, {}, 4), ParameterError);
}

TEST(Analysis, SaysWhatItSkippedOnALargeFabric) {
  const Json analysis = analysis_of(fabric(grid<HyperX>(2, 16), make_ugal_routing));
  EXPECT_EQ(analysis.at("links"), 16 << 16);
  for (const char* key : {"zero_load_latency", "ideal_throughput", "deadlock_free"}) {
    EXPECT_TRUE(analysis.at(key).is_null());
    EXPECT_THAT(analysis.at("skipped").dump(), HasSubstr(key));
  }
  std::istringstream text(analysis_text(analysis));
  for (std::string line; std::getline(text, line);) EXPECT_LE(line.size(), 100);
}

TEST(CheapAnalysis, AgreesWithTheFullOneOrIsEmpty) {
  const FabricParams small = fabric(grid<HyperX>(4, 2, 8), make_ugal_routing);
  const CheapAnalysis bounds = cheap_analysis(small, steady(small.routing->topology(), make_uniform));
  EXPECT_EQ(bounds.zero_load_latency, analysis_of(small).at("zero_load_latency").get<double>());
  EXPECT_EQ(bounds.ideal_throughput, analysis_of(small).at("ideal_throughput").get<double>());
  const auto large = grid<HyperX>(2, 10);
  const CheapAnalysis none = cheap_analysis(fabric(large), steady(*large, make_uniform));
  EXPECT_FALSE(none.zero_load_latency || none.ideal_throughput || none.bottleneck);
}

TEST(CheapAnalysis, LeavesFlowsThatWaitForRepliesOutOfTheBottleneck) {
  const FabricParams mesh = fabric(grid<Mesh>(8, 2));
  Traffic traffic = steady(mesh.routing->topology(), make_uniform);
  traffic.flows[0].load = 0.2;
  traffic.flows.push_back(traffic.flows[0]);
  // Uniform traffic fills the middle links of a k-ary mesh at a load of 4 / k.
  EXPECT_NEAR(cheap_analysis(mesh, traffic).bottleneck.value().utilisation, 0.8, 1e-9);
  traffic.flows[1].reply = Reply{};
  EXPECT_NEAR(cheap_analysis(mesh, traffic).bottleneck.value().utilisation, 0.4, 1e-9);
  traffic.flows[0].reply = Reply{};
  EXPECT_FALSE(cheap_analysis(mesh, traffic).bottleneck);
}

}  // namespace
}  // namespace flitwave::analysis_test
