// Links as they are built: their rates, their buffers and their wiring, and what holds a saturated fabric
// back.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/models/topology/arcs.hpp"
#include "flitwave/models/topology/dragonfly.hpp"
#include "flitwave/tb/analysis/analysis.hpp"
#include "support/refusals.hpp"

namespace flitwave::links_test {
namespace {

using testing::HasSubstr;

const Settings kBacklogged{"traffic.load=1", "run={warmup: 2000, measure: 6000, drain: false}"};

TEST(Rates, ALinkCarriesItsFractionOfTheFastest) {
  for (const auto& [name, queueing] : kQueueings) {
    for (const double gbps : {10, 100, 133, 300, 390}) {
      const Json results = simulate(
          fmt::format("{{topology: {{kind: hyperx, shape: [2, 2], terminals_per_router: 2, link_rate: "
                      "[{}Gbps, 400Gbps]}},"
                      " router: {{queueing: {}}}, traffic: {{pattern: map, map: [2, 3, 0, 1, 6, 7, 4, 5]}}}}",
                      gbps, name),
          kBacklogged);
      EXPECT_NEAR(2 * figure(results, "physical.throughput_gbps.accepted"), gbps, 0.01 * gbps) << name;
      EXPECT_NEAR(2 * figure(results, "physical.ideal_throughput_gbps"), gbps, 1e-6);
      EXPECT_EQ(results["held_back_by"], "link");
    }
  }
}

TEST(Rates, ATerminalsLinkIsSlowBothWays) {
  const std::string router =
      "{topology: {kind: single_router, terminals_per_router: 2, link_rate: 400Gbps, terminal_rate: "
      "100Gbps}}";
  const auto total = [&](const std::string& traffic) {
    return 2 * figure(simulate(router, {"traffic=" + traffic, kBacklogged[0], kBacklogged[1]}),
                      "physical.throughput_gbps.accepted");
  };
  EXPECT_NEAR(total("{sources: [0]}"), 100, 1);
  EXPECT_NEAR(total("{pattern: map, map: [0, 0]}"), 100, 1);
}

double ideal_of(const std::string& text) {
  const Scenario scenario = parse_scenario(text, "s.yaml");
  return analyze(scenario.fabric, scenario.traffic, std::nullopt)["ideal_throughput"];
}

TEST(Rates, LowerTheIdealThroughputOfATaperedFabric) {
  // Under bit complement every packet of a fat tree goes by its top, and every one of a cube by each
  // dimension.
  EXPECT_EQ(ideal_of("{topology: {kind: fat_tree, levels: 3, link_rate: [400Gbps, 100Gbps]}, traffic: "
                     "{pattern: bit_complement}}"),
            0.25);
  EXPECT_EQ(ideal_of("{topology: {kind: hypercube, dimensions: 3, link_rate: [1, 0.3, 1]}, routing: "
                     "{algorithm: ugal}, traffic: {pattern: bit_complement}}"),
            0.3);
  // One of the two links across the middle is slow, and four terminals send over them.
  EXPECT_EQ(ideal_of("{topology: {kind: mesh, shape: [4, 2], links: [{between: [2, 1], rate: 0.2}]}, "
                     "routing: {algorithm: ugal}, traffic: {pattern: bit_complement}}"),
            1.2 / 4);
}

TEST(Rates, StayWithTheirLinksThroughFaults) {
  const Json results = simulate(
      "{topology: {kind: mesh, shape: [2, 2], link_rate: [0.5, 1]}, faults: {links: [[0, 2]]}, traffic: "
      "{packets: [{from: 0, to: 1}]}}");
  for (std::size_t at = 0; at < 6; ++at) {
    const Json& links = results["links"];
    EXPECT_EQ(links["rate"][at], (links["from"][at].get<int>() ^ links["to"][at].get<int>()) == 1 ? 0.5 : 1);
  }
}

TEST(Buffers, AreReportedAsTheyAreBuilt) {
  const std::string fabric =
      "{topology: {kind: hyperx, shape: [2, 2], link_delay: [4, 50], terminal_delay: 10}, traffic: {packets: "
      "[{from: 0, to: 3}]}}";
  const auto depths = [&](const Settings& settings) {
    return simulate(fabric, settings)["buffer_flits"].dump();
  };
  EXPECT_EQ(depths({}), R"({"min":11,"max":103,"terminals":23,"dimensions":[11,103],"output":null})");
  EXPECT_EQ(depths({"router={buffer_flits: [5, auto], terminal_buffer_flits: 1KiB}"}),
            R"({"min":5,"max":103,"terminals":64,"dimensions":[5,103],"output":null})");
  EXPECT_EQ(depths({"router={buffer_flits: 9, terminal_buffer_flits: auto, queueing: output}"}),
            R"({"min":9,"max":22,"terminals":22,"dimensions":[9,9],"output":64})");
}

TEST(Buffers, OfOneDimensionLimitOnlyItsLinks) {
  const std::string fabric =
      "{topology: {kind: hyperx, shape: [2, 2], link_delay: 10}, router: {vcs: 1, buffer_flits: [5, 23]}, "
      "traffic: {pattern: map, packet_flits: 1000, packets_per_terminal: 4}}";
  EXPECT_NEAR(figure(simulate(fabric, {"traffic.map=[1, 0, 3, 2]"}), "throughput.accepted"), 5.0 / 23, 0.003);
  EXPECT_NEAR(figure(simulate(fabric, {"traffic.map=[2, 3, 0, 1]"}), "throughput.accepted"), 1, 0.01);
}

/// The run must name the holdup, and the remedy for just that must help.
void expect_held_back(const std::string& scenario, const char* holdup, const char* words,
                      const std::string& remedy) {
  const Json before = simulate(scenario, kBacklogged);
  EXPECT_EQ(before["held_back_by"], holdup) << scenario;
  EXPECT_THAT(before["reason"].get<std::string>(),
              testing::AllOf(HasSubstr(words), HasSubstr("of an ideal")));
  EXPECT_GT(figure(simulate(scenario, {kBacklogged[0], kBacklogged[1], remedy}), "throughput.accepted"),
            1.15 * figure(before, "throughput.accepted"))
      << scenario;
}

TEST(Holdup, IsThePartWhoseRemedyHelps) {
  const std::string router = "topology: {kind: single_router, terminals_per_router: 16}\n";
  expect_held_back(
      "{topology: {kind: mesh, shape: [2], terminals_per_router: 4}, traffic: {pattern: neighbour}}", "link",
      "from router 0 to 1 is full", "topology.links_per_pair=2");
  expect_held_back("{topology: {kind: hypercube, dimensions: 3, link_delay: 20}, router: {buffer_flits: 4}}",
                   "credit_loop", "buffers of 4 flits for a loop of 43 cycles", "router.buffer_flits=auto");
  expect_held_back(router + "router: {terminal_buffer_flits: 2}\ntraffic: {packet_flits: 8}", "credit_loop",
                   "buffers of 2 flits", "router.terminal_buffer_flits=32");
  expect_held_back(router + "traffic: {packet_flits: 32}", "credit_loop", "cannot take a packet of 32",
                   "router.buffer_flits=64");
  expect_held_back(router + "router: {vcs: 1}", "vcs", "held back by VCs", "router.vcs=4");
  expect_held_back(router + "router: {vcs: 8}", "allocation", "lose the crossbar",
                   "router.switch_allocator=wavefront");
  expect_held_back(
      router + "router: {queueing: combined, speedup: 4, output_buffer_flits: 1}\ntraffic: {packet_flits: 8}",
      "credit_loop", "output queues of 1 flit", "router.output_buffer_flits=64");
}

TEST(Wiring, AGraphsRoutersMayHaveNoTerminalsAndEachTerminalItsOwnDelay) {
  const std::string leaves =
      "topology: {kind: graph, edges: [[0, 1], [0, 3], [2, 1], [2, 3]], terminals_per_router: [2, 0, 1, 0], "
      "terminal_delay: [1, 7, 3]}\n";
  const LoggedRun run =
      simulate_logged(leaves + "traffic: {packets: [{from: 1, to: 2}, {at: 99, from: 2, to: 0}]}");
  EXPECT_EQ(run.packets.at(0).latency(), 3 * 4 + 2 + 7 + 3 + 4);
  EXPECT_EQ(run.packets.at(1).latency(), 3 * 4 + 2 + 3 + 1 + 4);
  for (const char* setting : {"routing.algorithm=valiant", "routing.algorithm=ugal",
                              "router.switching=deflection", "faults.routers=[1]"})
    EXPECT_EQ(simulate(leaves + "traffic: {packets_per_terminal: 50}", {setting})["packets"]["delivered"],
              150)
        << setting;
  expect_refused(leaves, {{"traffic: {collective: ^broadcast}", "the same number of terminals"}});
  EXPECT_THAT(refusal(leaves + "traffic: {collective: all_to_all}",
                      {"topology.terminals_per_router=[2, 2, 0, 0]", "topology.terminal_delay=1"}),
              HasSubstr("every router needs some"));
  expect_refused(
      "",
      {{"topology: {kind: graph, edges: [[0, 1]], terminals_per_router: ^[1, 0, 1]}",
        "one for each of the 2 routers"},
       {"topology: {kind: graph, edges: [[0, 1]], terminals_per_router: ^[0, 0]}", "at least one router"},
       {"topology: {kind: mesh, shape: [3], terminal_delay: ^[1, 2]}", "one for each of the 3 terminals"}});
}

TEST(Wiring, ADragonflysGlobalLinksLeadWhereItsWiringSays) {
  const auto groups_from_third = [](GlobalWiring wiring, unsigned groups) {
    const Dragonfly dragonfly(
        {.routers_per_group = 3, .global_links = 2, .groups = groups, .wiring = wiring});
    unsigned farthest = 0;
    for (RouterId from = 0; from < dragonfly.routers(); ++from)
      farthest = std::max(farthest, Distances(Arcs(dragonfly), from).farthest());
    EXPECT_EQ(dragonfly.diameter(), farthest);
    std::vector<unsigned> reached;
    dragonfly.for_each_link([&](Address from, const Wire& wire) {
      EXPECT_EQ(dragonfly.output(wire.to).to, from);
      EXPECT_EQ(wire.tier, from.router / 3 == wire.to.router / 3 ? 0 : 1);
      if (from.router / 3 == 2 && wire.tier == 1) reached.push_back(wire.to.router / 3);
    });
    return reached;
  };
  using Groups = std::vector<unsigned>;
  EXPECT_EQ(groups_from_third(GlobalWiring::relative, 7), (Groups{3, 4, 5, 6, 0, 1}));
  EXPECT_EQ(groups_from_third(GlobalWiring::absolute, 7), (Groups{0, 1, 3, 4, 5, 6}));
  EXPECT_EQ(groups_from_third(GlobalWiring::circulant, 7), (Groups{3, 1, 4, 0, 5, 6}));
  EXPECT_EQ(groups_from_third(GlobalWiring::circulant, 4), (Groups{3, 1, 0, 3, 1, 0}));
  EXPECT_EQ(groups_from_third(GlobalWiring::absolute, 3), (Groups{0, 1, 0, 1, 0, 1}));
}

}  // namespace
}  // namespace flitwave::links_test
