// The timing contract, and what routing achieves, on whole simulations.
#include <algorithm>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/scenario/yaml/document.hpp"
#include "support/program.hpp"
#include "tb/random_scenario.hpp"

namespace flitwave::timing_test {
namespace {

using testing::ElementsAre;

Cycle stage(const Json& router, const char* name) { return router["pipeline"][name]; }

Cycle credit_loop(const Json& router, Cycle wire) {
  return stage(router, "switch_alloc") + stage(router, "crossbar") + 2 * wire + 1 + stage(router, "credit");
}

Cycle delay_between(const Topology& topology, RouterId from, RouterId to) {
  for (Port port = 0; port < topology.ports(from); ++port) {
    const Wire wire = topology.output({from, port});
    if (wire.to_router() && wire.to.router == to) return wire.delay;
  }
  throw std::runtime_error(fmt::format("no link joins routers {} and {}", from, to));
}

/// The contract's latency with deep buffers, and the longest wire on the way.
struct LonePacket {
  LonePacket(const Json& router, const Topology& topology, const PacketRow& packet)
      : longest_wire(topology.terminal_delay(packet.from)) {
    Cycle per_router = stage(router, "route") + stage(router, "vc_alloc") + stage(router, "switch_alloc") +
                       stage(router, "crossbar");
    if (router["speculative"] == true)
      per_router -= std::min(stage(router, "vc_alloc"), stage(router, "switch_alloc"));
    if (router["switching"] == "store_and_forward") per_router += packet.flits - 1;
    latency = std::ssize(packet.path) * per_router + 2 * longest_wire + packet.flits;
    for (std::size_t hop = 1; hop < packet.path.size(); ++hop) {
      const Cycle wire = delay_between(topology, packet.path[hop - 1], packet.path[hop]);
      latency += wire;
      longest_wire = std::max(longest_wire, wire);
    }
  }

  Cycle latency = 0;
  Cycle longest_wire;
};

/// Sends packets so far apart that each is alone, and calls check(packet, contract) for each.
template <class Check>
void send_lone_packets(RandomScenario& draw, Json scenario, Check check) {
  constexpr unsigned kPackets = 6;
  const Scenario read = RandomScenario::read(scenario);
  const TerminalId last = read.topology().terminals() - 1;
  for (unsigned packet = 0; packet < kPackets; ++packet) {
    scenario["traffic"]["packets"].push_back({{"at", packet * 100'000},
                                              {"from", draw.between(0, last)},
                                              {"to", draw.between(0, last)},
                                              {"flits", draw.between(1, 20)}});
  }
  SCOPED_TRACE(scenario.dump());
  const LoggedRun run = simulate_logged(scenario.dump());
  ASSERT_EQ(run.packets.size(), kPackets);
  for (const PacketRow& packet : run.packets)
    check(packet, LonePacket(scenario["router"], read.topology(), packet));
}

Json shallow_router(RandomScenario& draw) {
  Json router = draw.router();
  router.update({{"switching", "wormhole"}, {"shared_flits", 0}, {"buffer_flits", draw.between(1, 9)}});
  return router;
}

Cycle credit_waits(const Json& router, const PacketRow& packet, Cycle wire) {
  const Cycle depth = router["buffer_flits"];
  return (packet.flits - 1) / depth * std::max<Cycle>(credit_loop(router, wire) - depth, 0);
}

TEST(Timing, BitFixingTakes27To21ByWayOf19And23) {
  const LoggedRun run = simulate_logged(
      "{topology: {kind: hypercube, dimensions: 5}, traffic: {packets: [{at: 3, from: 27, to: 21, flits: "
      "4}]}}");
  ASSERT_EQ(run.packets.size(), 1);
  EXPECT_THAT(run.packets[0].path, ElementsAre(27, 19, 23, 21));
  EXPECT_EQ(run.packets[0].injected, 3);
  EXPECT_EQ(run.packets[0].latency(), 5 * 4 + 4 + 1);
  EXPECT_EQ(run.results["makespan"], run.packets[0].delivered);
  EXPECT_EQ(run.results["flit_hops"], 4 * 4);
}

TEST(Timing, ALonePacketMeetsTheFormulaInAnyRouterAndFabric) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    RandomScenario draw(seed);
    Json scenario{{"topology", seed % 2 == 0 ? draw.topology() : draw.network()}, {"router", draw.router()}};
    scenario["routing"] = draw.routing(scenario["topology"]);
    send_lone_packets(draw, scenario, [](const PacketRow& packet, const LonePacket& contract) {
      EXPECT_EQ(packet.latency(), contract.latency) << "packet " << packet.id;
    });
  }
}

TEST(Timing, ShallowBuffersAddACreditWaitPerBufferfulWhereLoopsAreEqual) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomScenario draw(seed);
    Json topology = draw.topology();
    topology.erase("links");
    if (topology.contains("link_delay")) topology["link_delay"] = topology["terminal_delay"];
    const Json router = shallow_router(draw);
    send_lone_packets(
        draw, {{"topology", topology}, {"router", router}},
        [&](const PacketRow& packet, const LonePacket& contract) {
          EXPECT_EQ(packet.latency(), contract.latency + credit_waits(router, packet, contract.longest_wire))
              << "packet " << packet.id;
        });
  }
}

TEST(Timing, TheLongestLoopBoundsTheCreditWaitsWhereLoopsDiffer) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomScenario draw(seed);
    const Json router = shallow_router(draw);
    send_lone_packets(draw, {{"topology", draw.topology()}, {"router", router}},
                      [&](const PacketRow& packet, const LonePacket& contract) {
                        EXPECT_GE(packet.latency(), contract.latency);
                        EXPECT_LE(packet.latency(),
                                  contract.latency + credit_waits(router, packet, contract.longest_wire));
                      });
  }
}

TEST(Timing, OneVcOfVeryLongPacketsCarriesItsBufferPerCreditLoop) {
  constexpr double kFlits = 2 * 5000;
  for (const auto& [depth, wire] : {std::pair{1, 1}, {2, 1}, {4, 1}, {8, 1}, {8, 10}, {22, 10}, {30, 50}}) {
    const Json results = simulate(
        "{topology: {kind: hypercube, dimensions: 1}, router: {vcs: 1},"
        " traffic: {pattern: neighbour, sources: [0], packets_per_terminal: 2, packet_flits: 5000}}",
        {fmt::format("router.buffer_flits={}", depth), fmt::format("topology.link_delay={}", wire)});
    const double cap = std::min(depth / (2.0 * wire + 3), 1.0);
    EXPECT_NEAR(kFlits / figure(results, "makespan"), cap, 0.01 * cap)
        << depth << " flits, " << wire << " cycles";
  }
}

TEST(Timing, ALongLinkIsPipelinedAndItsOverrideAppliesBothWays) {
  const LoggedRun run = simulate_logged(R"(
      topology: {kind: mesh, shape: [2], links: [{between: [1, 0], delay: 50}]}
      traffic:
        packets: [{from: 0, to: 1, flits: 1}, {at: 500, from: 0, to: 1, flits: 8}, {at: 900, from: 1, to: 0, flits: 8}])");
  ASSERT_EQ(run.packets.size(), 3);
  EXPECT_EQ(run.packets[0].latency(), 2 * 4 + 50 + 2 + 1);
  EXPECT_EQ(run.packets[1].latency(), run.packets[0].latency() + 7);
  EXPECT_EQ(run.packets[2].latency(), run.packets[1].latency());
}

TEST(RoutingStudy, TransposeSaturatesBitFixingButNotValiant) {
  const std::string scenario =
      "{topology: {kind: hypercube, dimensions: 8}, traffic: {pattern: transpose, load: 0.35},"
      " run: {warmup: 500, measure: 1000}}";
  EXPECT_EQ(simulate(scenario, {"routing.algorithm=bit_fixing"})["status"], "saturated");
  EXPECT_EQ(simulate(scenario, {"routing.algorithm=valiant"})["status"], "ok");
}

TEST(RoutingStudy, WeighingPropagationDetoursOverTheShortDimension) {
  const std::string scenario = read_scenario_text(source_path("scenarios/propagation_delay.yaml"));
  EXPECT_EQ(simulate(scenario, {"routing.algorithm=minimal"})["status"], "saturated");
  const Json by_delay = simulate(scenario);
  const Json by_hops = simulate(scenario, {"routing.weight=hops"});
  EXPECT_EQ(by_delay["status"], "ok");
  EXPECT_LE(figure(by_delay, "detours.extra_propagation"), 15);
  EXPECT_GE(figure(by_hops, "detours.extra_propagation"), 50);
  EXPECT_LE(figure(by_delay, "latency.mean"), 0.92 * figure(by_hops, "latency.mean"));
}

TEST(RoutingStudy, EquallyIdleParallelLinksShareTheTrafficEvenly) {
  for (const char* algorithm : {"minimal", "valiant", "ugal"}) {
    const Json results = simulate(
        "{topology: {kind: hyperx, shape: [2], links_per_pair: 2}, run: {measure: 40000},"
        " traffic: {pattern: neighbour, load: 0.1, packet_flits: 1}}",
        {fmt::format("routing.algorithm={}", algorithm)});
    for (const double link : results["links"]["utilisation"]) EXPECT_NEAR(link, 0.05, 0.005) << algorithm;
  }
}

// The figures are queueing theory's, for one FIFO per input under uniform traffic.
TEST(Timing, HeadOfLineBlockingSaturatesARouterWhereTheorySays) {
  for (const auto& [ports, throughput] : {std::pair{2, 0.750}, {4, 0.655}, {8, 0.618}, {16, 0.601}}) {
    const Json results = simulate(
        "{topology: {kind: single_router}, router: {vcs: 1, pipeline: {route: 0, vc_alloc: 0}},"
        " traffic: {load: 1, packet_flits: 1}, run: {drain: false}}",
        {fmt::format("topology.terminals_per_router={}", ports)});
    EXPECT_NEAR(figure(results, "throughput.accepted"), throughput, 0.01) << ports << " ports";
  }
}

}  // namespace
}  // namespace flitwave::timing_test
