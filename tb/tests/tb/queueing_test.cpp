// The kinds of queueing, against queueing theory, BookSim and the timing contract.
#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/hw/fabric/latency_bound.hpp"
#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"
#include "support/refusals.hpp"
#include "tb/random_scenario.hpp"
#include "tb/waves_reader.hpp"

namespace flitwave::queueing_test {
namespace {

using testing::HasSubstr;

Json one_router(unsigned ports, const std::string& router, double load, const std::string& run) {
  return simulate(
      fmt::format("{{topology: {{kind: single_router, terminals_per_router: {}}}, router: {{{}}},"
                  " traffic: {{load: {}, packet_flits: 1}}, run: {{{}}}}}",
                  ports, router, load, run));
}

// Karol, Hluchyj and Morgan, 1987.
TEST(QueueingTheory, AnOutputQueuedRoutersMeanWaitIsThatOfItsBatchArrivals) {
  for (const auto& [ports, load, vcs] :
       {std::tuple{2, 0.9, 1}, {2, 0.5, 4}, {5, 0.7, 2}, {64, 0.3, 4}, {64, 0.9, 1}}) {
    const int flits = load > 0.8 ? 3'000'000 : 400'000;
    const Json results = one_router(ports, fmt::format("queueing: output, vcs: {}", vcs), load,
                                    fmt::format("warmup: 2000, measure: {}", flits / ports));
    const double wait = (ports - 1.0) / ports * load / (2 * (1 - load));
    EXPECT_NEAR(figure(results, "latency.mean") - figure(results, "bounds.zero_load_latency"), wait,
                0.03 * wait)
        << ports << " ports at " << load;
  }
}

// McKeown, 1999.
TEST(QueueingTheory, VirtualOutputQueuesUnderIslipCarryWhatOneFifoCannot) {
  const std::string router =
      "vcs: 1, buffer_flits: 1024, switch_allocator: islip, pipeline: {route: 0, vc_alloc: 0}";
  const std::string run = "warmup: 20000, measure: 30000, drain: false";
  const Json sorted = one_router(16, router + ", queueing: virtual_output", 0.95, run);
  EXPECT_NE(sorted["status"], "saturated");
  EXPECT_NEAR(figure(sorted, "throughput.accepted"), 0.95, 0.005);
  EXPECT_NEAR(figure(one_router(16, router, 0.95, run), "throughput.accepted"), 0.601, 0.01);
}

TEST(QueueingTheory, ASpeedUpMultipliesTheLimitOfAFifo) {
  for (const auto& [ports, limit] : {std::pair{2, 0.750}, {4, 0.655}, {16, 0.601}}) {
    for (const double speedup : {1.0, 1.25, 1.5, 2.0}) {
      const Json results = one_router(
          ports,
          fmt::format("queueing: combined, speedup: {}, vcs: 1, pipeline: {{route: 0, vc_alloc: 0}}",
                      speedup),
          1, "warmup: 2000, measure: 10000, drain: false");
      const double carried = std::min(1.0, speedup * limit);
      EXPECT_NEAR(figure(results, "throughput.accepted"), carried, 0.03 * carried)
          << ports << " ports, " << speedup;
    }
  }
}

// BookSim 2's figures for the 6-cube, as `scripts/validate` gives them.
TEST(QueueingTheory, ASpeedUpGivesBookSimsLatency) {
  for (const auto& [speedup, load, theirs] : {std::tuple{1.25, 0.1, 21.9},
                                              {1.25, 0.65, 30.5},
                                              {1.5, 0.5, 25.9},
                                              {2.0, 0.3, 19.2},
                                              {2.0, 0.65, 25.3}}) {
    const Json results = simulate(
        "{topology: {kind: hypercube, dimensions: 6}, routing: {order: low_first}, run: {warmup: 1000, "
        "measure: 3000}}",
        {"router.queueing=combined", fmt::format("router.speedup={}", speedup),
         fmt::format("traffic.load={}", load)});
    EXPECT_NEAR(figure(results, "latency.mean"), theirs, 0.03 * theirs) << speedup << " at " << load;
  }
}

/// The formulas of docs/router.md, for a whole speed-up and buffers that never fill.
Cycle contract(const FabricParams& fabric, const PacketRow& packet) {
  const Topology& topology = fabric.routing->topology();
  const RouterParams& router = fabric.router;
  const double speedup = router.queueing == Queueing::output ? topology.radix() : router.speedup;
  const auto cycles = [&](double steps) { return static_cast<Cycle>(std::ceil(steps / speedup)); };
  const Cycle head = cycles(router.head_delay());
  const Cycle gain = router.queueing == Queueing::output
                         ? 0
                         : head - cycles(router.pipeline.switch_alloc + router.pipeline.crossbar);

  std::vector<std::pair<Cycle, double>> links{{topology.terminal_delay(packet.from), fabric.rates.terminals}};
  for (std::size_t hop = 1; hop < packet.path.size(); ++hop) {
    Wire wire;
    for (Port port = 0; !wire.to_router() || wire.to.router != packet.path[hop]; ++port)
      wire = topology.output({packet.path[hop - 1], port});
    links.emplace_back(wire.delay, fabric.rates.of(packet.path[hop - 1], wire));
  }
  links.emplace_back(topology.terminal_delay(packet.to), fabric.rates.terminals);

  Cycle latency = std::ssize(packet.path) * head + 1;
  Cycle tail = 0;
  Cycle routers_after = std::ssize(packet.path);
  for (const auto& [delay, rate] : links) {
    latency += delay + static_cast<Cycle>(std::ceil(1 / rate - 1e-9)) - 1;
    const auto spread = static_cast<Cycle>((packet.flits - 1) / rate + 1e-9);
    tail = router.switching == Switching::store_and_forward ? tail + spread
                                                            : std::max(tail, spread - gain * routers_after--);
  }
  return latency + tail;
}

TEST(Timing, ALonePacketMeetsTheFormulaAndTheAnalysisWithAnyQueueingAndRates) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    RandomScenario draw(seed);
    const Json topology = seed % 2 == 0 ? draw.topology() : draw.network();
    Json json{{"topology", seed % 3 == 0 ? topology : draw.with_rates(topology)}, {"router", draw.router()}};
    const Scenario plain = RandomScenario::read(json);
    json["router"].update(draw.queueing(plain.topology().radix()));
    if (json["router"].contains("speedup"))
      json["router"]["speedup"] = std::floor(json["router"]["speedup"].get<double>());
    const TerminalId last = plain.topology().terminals() - 1;
    json["traffic"]["packets"].push_back({{"at", seed},
                                          {"from", draw.between(0, last)},
                                          {"to", draw.between(0, last)},
                                          {"flits", draw.between(1, 40)}});
    SCOPED_TRACE(json.dump());
    const FabricParams fabric = RandomScenario::read(json).fabric;
    const LoggedRun run = simulate_logged(json.dump());
    EXPECT_EQ(run.packets.at(0).latency(), contract(fabric, run.packets.at(0)));
    EXPECT_LE(run.packets.at(0).latency(), lone_latency_bound(fabric));
    const bool paths_are_alike = seed % 2 == 0 && !topology.contains("links");
    if (paths_are_alike) {
      EXPECT_EQ(run.results["bounds"]["zero_load_latency"], run.packets.at(0).latency());
    }
  }
}

TEST(Timing, UnderAFractionalSpeedUpAHeadsTimeDependsOnTheCycleOfItsArrival) {
  for (const double speedup : {1.25, 1.5, 1.7, 2.6}) {
    Json json = Json::parse(
        R"({"topology": {"kind": "mesh", "shape": [3], "link_delay": 2}, "router": {"queueing": "combined"}})");
    json["router"]["speedup"] = speedup;
    for (Cycle at = 0; at < 1010; at += 101)
      json["traffic"]["packets"].push_back({{"at", at}, {"from", 0}, {"to", 2}, {"flits", 1}});
    for (const PacketRow& packet : simulate_logged(json.dump()).packets) {
      double cycle = static_cast<double>(packet.at) + 2;
      for (const int wire : {2, 2, 1})
        cycle = std::ceil((std::floor(cycle * speedup + 1e-9) + 4) / speedup - 1e-9) + wire;
      EXPECT_EQ(packet.delivered, cycle) << speedup << " at " << packet.at;
    }
  }
}

TEST(Queueing, EveryKindsDeadlockIsFoundAsACycleOfInputVcs) {
  const std::string torus = read_scenario_text(source_path("scenarios/torus_deadlock.yaml"));
  for (const auto& [name, queueing] : kQueueings) {
    for (const char* more :
         {"router.shared_flits=0", "router.shared_flits=5", "router.wait_for_tail_credit=true"}) {
      const Settings settings{fmt::format("router.queueing={}", name), more};
      const Scenario scenario = parse_scenario(torus, "s.yaml", settings);
      EXPECT_EQ(analyze(scenario.fabric, scenario.traffic, std::nullopt)["deadlock_free"], false);
      const Json results = simulate(torus, settings);
      ASSERT_EQ(results["status"], "deadlock") << name << ' ' << more;
      const Json& cycle = results["deadlock"]["cycle"];
      ASSERT_GE(cycle.size(), 8) << name << ' ' << more;
      for (std::size_t at = 0; at < cycle.size(); ++at) {
        const Json& next = cycle[(at + 1) % cycle.size()];
        const Address led_to = scenario.topology().output({cycle[at]["router"], cycle[at]["output"]}).to;
        EXPECT_TRUE(next["router"] == cycle[at]["router"] ||
                    led_to == (Address{next["router"], next["port"]}));
      }
    }
  }
}

TEST(Queueing, AdaptiveRoutingSensesTheFlitsWhereverTheyQueue) {
  // Two terminals each want 0.8 of one link, so only detours can carry the load.
  for (const char* router :
       {"{queueing: virtual_output}", "{queueing: combined, speedup: 2}", "{queueing: output}"}) {
    const Json results = simulate(
        "{topology: {kind: hyperx, shape: [6], terminals_per_router: 2}, routing: {algorithm: ugal}, run: "
        "{warmup: 3000, measure: 3000},"
        " traffic: {pattern: neighbour, load: 0.8}}",
        {fmt::format("router={}", router)});
    EXPECT_NEAR(figure(results, "throughput.accepted"), 0.8, 0.02) << router;
    EXPECT_LT(figure(results, "latency.mean"), 100) << router;
  }
}

TEST(Queueing, AnalysisCountsEachKindsStorageAndQueues) {
  const auto cost = [](const std::string& router) {
    return hardware_cost(parse_scenario("{topology: {kind: single_router, terminals_per_router: 6}, router: "
                                        "{vcs: 2, buffer_flits: 10, flit_bytes: 4, " +
                                            router + "}}",
                                        "s.yaml")
                             .fabric);
  };
  for (const auto& [router, flits, queues, speedup] :
       {std::tuple{"queueing: input", 10, 1, 1.0},
        {"queueing: virtual_output", 10, 6, 1.0},
        {"queueing: combined, speedup: 1.5, output_buffer_flits: 7", 17, 2, 1.5},
        {"queueing: output, output_buffer_flits: 3", 13, 2, 6.0}}) {
    const Json found = cost(router);
    EXPECT_EQ(found["buffer_bits"], 6 * 2 * flits * 32) << router;
    EXPECT_EQ(found["queues"], 6 * 2 * queues) << router;
    EXPECT_EQ(found["crosspoints"], 36) << router;
    EXPECT_EQ(found["speedup"], speedup) << router;
  }
}

// Two packets of two flits arrive in cycle 2 for output 2.
constexpr const char* kTwoForOne =
    "{topology: {kind: single_router, terminals_per_router: 3}, router: {vcs: 2}, traffic: {packet_flits: 2, "
    "packets: [{from: 0, to: 2}, {from: 1, to: 2}]}}";

TEST(QueueingWaves, ShowTheOutputQueuesDrainAFlitACycle) {
  const Folder folder;
  folder.write("s.yaml", kTwoForOne);
  ASSERT_EQ(
      folder
          .run("flitwave run s.yaml --set router.queueing=output --set router.pipeline.route=0 --waves w.vcd")
          .exit_code,
      0);
  const ReadBack waves(folder, "w.vcd");
  const std::string port = "router_0.port_2.";
  EXPECT_EQ(waves.active(port + "out_packet"), (Timeline{{3, 0}, {4, 1}, {5, 0}, {6, 1}}));
  EXPECT_EQ(waves.active(port + "vc_0.output_occupancy", 0), (Timeline{{2, 1}, {3, 1}, {4, 1}}));
  EXPECT_EQ(waves.active(port + "vc_1.output_state", 0), (Timeline{{2, 9}, {3, 3}, {4, 8}, {5, 3}}));
  EXPECT_EQ(waves.active("router_0.port_1.vc_0.packet"), (Timeline{{2, 1}, {3, 1}}));
  EXPECT_THAT(folder.read("w.gtkw"), HasSubstr("port_2.vc_0.output_state"));
}

TEST(QueueingWaves, ShowTheVirtualOutputQueuesTakeTurns) {
  const Folder folder;
  folder.write("s.yaml", kTwoForOne);
  ASSERT_EQ(folder.run("flitwave run s.yaml --set router.queueing=virtual_output --waves w.vcd").exit_code,
            0);
  const ReadBack waves(folder, "w.vcd");
  EXPECT_EQ(waves.active("router_0.port_1.to_2.state", 0),
            (Timeline{{2, 1}, {3, 2}, {4, 6}, {5, 3}, {6, 6}, {7, 3}}));
  EXPECT_EQ(waves.active("router_0.port_1.to_0.occupancy", 0), Timeline{});
  EXPECT_EQ(waves.active("router_0.port_2.out_packet"), (Timeline{{6, 0}, {7, 1}, {8, 0}, {9, 1}}));
  EXPECT_THAT(folder.read("w.gtkw"), HasSubstr("port_0.to_2.state"));
}

TEST(Queueing, RefusesWhatAKindCannotUse) {
  expect_refused(
      "topology: {kind: mesh, shape: [4, 4]}\n",
      {{"router: {^speedup: 2}", "it needs queueing: combined"},
       {"router: {queueing: output, ^speedup: 2}", "it needs queueing: combined"},
       {"router: {queueing: virtual_output, ^output_buffer_flits: 4}", "combined or output"},
       {"router: {queueing: combined, speedup: ^5.5}", "from 1 to the radix, which is 5"},
       {"router: {queueing: combined, speedup: ^0.5}", "from 1 to"},
       {"router: {queueing: ^voq}", "virtual_output"},
       {"router: {switching: deflection, ^queueing: output}", "does not apply to a deflection switch"},
       {"router: {switching: store_and_forward, queueing: output, output_buffer_flits: ^3}",
        "at least 4 flits"},
       {"router: {buffer_flits: ^[4, 4, 4]}", "a list of 2"}});
  const std::string combined =
      "{topology: {kind: mesh, shape: [4]}, router: {queueing: combined, speedup: 2, output_buffer_flits: "
      "9}}";
  EXPECT_EQ(resolved(combined, {"router.queueing=input"})["router"]["speedup"], 1);
  EXPECT_EQ(refusal(combined, {"router={queueing: input, speedup: 1, output_buffer_flits: auto}"}),
            "accepted");
}

}  // namespace
}  // namespace flitwave::queueing_test
