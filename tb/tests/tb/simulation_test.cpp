// How runs end, and that they repeat: draining, saturation, deadlock, failed checks.
#include "flitwave/tb/sim/simulation.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/models/traffic/patterns.hpp"
#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/summary.hpp"
#include "tb/random_scenario.hpp"

namespace flitwave::simulation_test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

/// Calls a function after each cycle.
class EachCycle final : public Watcher {
 public:
  explicit EachCycle(std::function<void(Cycle)> act) : act_(std::move(act)) {}
  void cycle_ended(Cycle now) override { act_(now); }

 private:
  std::function<void(Cycle)> act_;
};

/// A scenario elaborated in the test's own process, so that the test can look at the hardware.
struct Bench {
  explicit Bench(const std::string& text) : scenario(parse_scenario(text, "scenario.yaml")) {}

  Json run(std::function<void(Cycle)> each_cycle = [](Cycle) {}) {
    EachCycle watcher(std::move(each_cycle));
    return stored_results(scenario, simulation.run(std::array<Watcher*, 1>{&watcher}));
  }

  Scenario scenario;
  Simulation& simulation = Simulation::elaborate(scenario);
  Fabric& fabric = simulation.fabric();
};

void expect_drained(const Json& results) {
  EXPECT_EQ(results["status"], "ok");
  EXPECT_EQ(figure(results, "packets.delivered") + figure(results, "packets.unroutable"),
            results["packets"]["created"]);
}

void expect_sound_rows(const LoggedRun& run, const Topology& topology) {
  std::set<PacketId> ids;
  for (const PacketRow& packet : run.packets) {
    ASSERT_TRUE(ids.insert(packet.id).second && packet.at <= packet.injected &&
                packet.injected < packet.delivered && packet.path.size() == packet.hops + 1 &&
                packet.path.front() == topology.injection(packet.from).router &&
                packet.path.back() == topology.ejection(packet.to).router)
        << "packet " << packet.id;
  }
  EXPECT_EQ(run.results["packets"]["delivered"], ids.size());
}

TEST(RandomFabrics, AreProvedFreeOfDeadlockAndDrainEveryBatchWithAllChecksHolding) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    const Json json = RandomScenario(seed).any(true);
    SCOPED_TRACE(json.dump());
    const Scenario scenario = RandomScenario::read(json);
    const LoggedRun run = simulate_logged(json.dump());
    std::uint64_t packets = 0;
    for (const Flow& flow : scenario.traffic.flows) {
      flow.for_each_source(scenario.topology().terminals(),
                           [&](TerminalId) { packets += *flow.packets_per_terminal * (flow.reply ? 2 : 1); });
    }
    expect_drained(run.results);
    expect_sound_rows(run, scenario.topology());
    const Json analysis = analyze(scenario.fabric, scenario.traffic, std::nullopt);
    EXPECT_EQ(analysis["deadlock_free"], true);
    EXPECT_TRUE(run.packets.size() == packets || analysis["cut_off"]["pairs"] > 0);
  }
}

TEST(RandomFabrics, CarrySteadyTrafficOrSaturateWithAllChecksHolding) {
  for (unsigned seed = 1000; seed < 1150; ++seed) {
    const Json json = RandomScenario(seed).any(false);
    SCOPED_TRACE(json.dump());
    const LoggedRun run = simulate_logged(json.dump());
    EXPECT_THAT(run.results["status"], AnyOf("ok", "saturated", "unsettled"));
    if (run.results["status"] == "ok") expect_drained(run.results);
    expect_sound_rows(run, RandomScenario::read(json).topology());
  }
}

TEST(RandomFabrics, RepeatAfterResetFromTheirEchoAndWhenBuiltInReverse) {
  for (unsigned seed = 2000; seed < 2090; ++seed) {
    const Json json = RandomScenario(seed).any(seed % 2 == 0);
    SCOPED_TRACE(json.dump());
    const Json twice = in_child([&] {
      Bench bench(json.dump());
      return Json::array({bench.run(), bench.run()});
    });
    EXPECT_EQ(twice[1], twice[0]);
    EXPECT_EQ(simulate(json_text(twice[0]["scenario"])), twice[0]);
    Json reversed = simulate(json.dump(), {"run.build_order=reverse"});
    reversed["scenario"]["run"]["build_order"] = "forward";
    EXPECT_EQ(reversed, twice[0]);
  }
}

TEST(Draining, EveryRoutingPatternAndVcCountDrainsOrIsRefusedOnLoading) {
  for (const auto& routing : kRoutingAlgorithms) {
    for (const auto& pattern : kPatterns) {
      for (unsigned vcs = 1; vcs <= 3; ++vcs) {
        const std::string scenario = fmt::format(
            "{{topology: {{kind: hyperx, shape: [4, 4]}}, router: {{vcs: {}, buffer_flits: 2}},"
            " routing: {{algorithm: {}}}, traffic: {{pattern: {}, packets_per_terminal: 6}}}}",
            vcs, routing.name, pattern.name);
        SCOPED_TRACE(scenario);
        try {
          expect_drained(simulate(scenario));
        } catch (const InputError& error) {
          EXPECT_THAT(error.what(),
                      AnyOf(HasSubstr("VCs, found " + std::to_string(vcs)), HasSubstr("is required"),
                            HasSubstr("needs a dragonfly"), HasSubstr("needs a mesh")));
        }
      }
    }
  }
}

TEST(Draining, DetoursSurviveALongOverloadWithTwoFlitBuffersAndTheFewestVcs) {
  for (const auto& [topology, vcs] : {std::pair{"{kind: hypercube, dimensions: 4}", 2},
                                      {"{kind: hyperx, shape: [5], terminals_per_router: 3}", 2},
                                      {"{kind: hyperx, shape: [3, 3], terminals_per_router: 2}", 2},
                                      {"{kind: mesh, shape: [4, 3]}", 2},
                                      {"{kind: torus, shape: [5, 3]}", 4}}) {
    for (const char* algorithm : {"valiant", "ugal"}) {
      const std::string scenario = fmt::format(
          "{{topology: {}, routing: {{algorithm: {}, bias: 0}}, router: {{vcs: {}, buffer_flits: 2}},"
          " traffic: {{packets_per_terminal: 300}}}}",
          topology, algorithm, vcs);
      SCOPED_TRACE(scenario);
      const Json results = simulate(scenario);
      expect_drained(results);
      EXPECT_GT(figure(results, "detours.fraction"), 0.02);
      EXPECT_THROW(simulate(scenario, {fmt::format("router.vcs={}", vcs - 1)}), InputError);
    }
  }
}

TEST(Draining, AOneFlitPacketMayArriveInAnyCycleAroundAnothersTail) {
  Json scenario = Json::parse(R"({"topology": {"kind": "mesh", "shape": [3]}, "router": {"vcs": 1}})");
  for (unsigned offset = 0; offset < 24; ++offset) {
    for (const unsigned rival : {0, 1}) {
      const unsigned start = (2 * offset + rival) * 100;
      scenario["traffic"]["packets"].push_back({{"at", start}, {"from", 0}, {"to", 2}, {"flits", 4}});
      scenario["traffic"]["packets"].push_back(
          {{"at", start + offset}, {"from", rival}, {"to", 2}, {"flits", 1}});
    }
  }
  const Json results = simulate(scenario.dump());
  expect_drained(results);
  EXPECT_EQ(results["flit_hops"], 24 * (2 * 4 * 3 + 3 + 2));
}

TEST(Saturation, ShortAndLongWindowsGiveTheSameVerdictInBoundedTime) {
  // Bit complement sends two flows over the middle link, which so saturates at a load of 0.5.
  const std::string scenario = "{topology: {kind: mesh, shape: [4]}, traffic: {pattern: bit_complement}}";
  for (const int measure : {1000, 5000, 30'000}) {
    for (const auto& [load, verdict] : {std::pair{0.4, "ok"}, {0.7, "saturated"}, {1.0, "saturated"}}) {
      for (const bool drain : {false, true}) {
        const Json results =
            simulate(scenario, {fmt::format("traffic.load={}", load),
                                fmt::format("run={{measure: {}, drain: {}}}", measure, drain)});
        SCOPED_TRACE(results["scenario"].dump());
        EXPECT_EQ(results["status"], verdict);
        EXPECT_GE(results["cycles"], 2000 + measure);
        EXPECT_LE(results["cycles"], 2000 + measure + (drain ? measure + 5 * 4 + 4 + 1 : 0));
        EXPECT_NEAR(figure(results, "throughput.offered"), load, 0.1 * load);
      }
    }
  }
}

TEST(Saturation, OverloadKeepsOnlyThePacketsThatFitInTheFabric) {
  Bench bench(
      "{topology: {kind: single_router, terminals_per_router: 8}, router: {vcs: 2, buffer_flits: 4},"
      " traffic: {pattern: hotspot, hotspots: [0], hotspot_share: 1, load: 1, packet_flits: 1}}");
  std::size_t most = 0;
  const Json results = bench.run([&](Cycle) { most = std::max(most, bench.fabric.packets().in_flight()); });
  EXPECT_EQ(results["status"], "saturated");
  EXPECT_EQ(results["packets"]["created"], 8 * 10'000);
  EXPECT_LE(most,
            (8 + 1) * 2 * 4 + 8);  // the buffers of each input and of the one output, and one per sender
}

/// The ring of routers 0 to 5 has one VC and so deadlocks; routers 6 to 11 exchange packets in pairs.
constexpr const char* kHalfDeadlocked = R"(
    topology: {kind: torus, shape: [6, 2]}
    router: {vcs: 1, buffer_flits: 2}
    routing: {allow_deadlock: true}
    traffic:
      flows:
        - {pattern: tornado, sources: [0, 1, 2, 3, 4, 5], load: 1, packet_flits: 1}
        - {pattern: map, map: [0, 0, 0, 0, 0, 0, 7, 6, 9, 8, 11, 10], sources: [6, 7, 8, 9, 10, 11], load: 0.2}
    run: {warmup: 0})";

QueueState queue_of(const Fabric& fabric, const Json& waiter) {
  std::vector<QueueState> queues;
  fabric.router(waiter["router"]).list_queues(queues);
  return queues.at(std::ranges::find(queues, waiter["port"].get<Port>(), &QueueState::port) - queues.begin());
}

/// With one VC, the next waiter either fills the buffer downstream or holds the output that is wanted.
void expect_waits_for(const Fabric& fabric, const Json& waiter, const Json& next) {
  SCOPED_TRACE(waiter.dump());
  const QueueState queue = queue_of(fabric, waiter);
  EXPECT_EQ(waiter["packet"], fabric.packets()[queue.front.packet].message.id);
  if (waiter["waits_for"] == "credit") {
    const Address downstream = fabric.topology().output({waiter["router"], queue.output}).to;
    EXPECT_EQ(next["router"], downstream.router);
    EXPECT_EQ(next["port"], downstream.port);
    EXPECT_EQ(queue_of(fabric, next).flits, 2);
  } else {
    EXPECT_EQ(next["router"], waiter["router"]);
    EXPECT_EQ(queue_of(fabric, next).output, queue.output);
    EXPECT_EQ(queue_of(fabric, next).output_vc, 0);
  }
}

TEST(Deadlock, InOnePartOfAFlowingFabricIsReportedWithATrueWaitCycle) {
  Bench bench(kHalfDeadlocked);
  std::vector<std::uint64_t> flit_hops;
  const Json results = bench.run([&](Cycle) { flit_hops.push_back(bench.fabric.flit_hops()); });
  ASSERT_EQ(results["status"], "deadlock");
  EXPECT_EQ(exit_code_of(results), kExitHardwareFailed);
  EXPECT_GT(flit_hops.back(), flit_hops.at(flit_hops.size() - 30));
  const Json& cycle = results["deadlock"]["cycle"];
  ASSERT_GE(cycle.size(), 6);
  for (std::size_t at = 0; at < cycle.size(); ++at)
    expect_waits_for(bench.fabric, cycle[at], cycle[(at + 1) % cycle.size()]);
  EXPECT_THAT(failure_text(results), HasSubstr(fmt::format("packet {} needs a", cycle[0]["packet"].dump())));
}

TEST(Deadlock, IsFoundEvenInARunThatEndsBeforeTheFirstRegularLook) {
  EXPECT_EQ(simulate(kHalfDeadlocked, {"run.measure=400", "run.drain=false"})["status"], "deadlock");
}

TEST(Deadlock, IsNoFailureOfTheRunIfItWasExpected) {
  const auto exit_code = [](const char* expect) { return exit_code_of(simulate(kHalfDeadlocked, {expect})); };
  EXPECT_EQ(exit_code("expect={status: deadlock, deadlock.stuck_vcs: {min: 6}}"), kExitOk);
  EXPECT_EQ(exit_code("expect={status: deadlock, cycles: 1}"), kExitExpectationFailed);
  EXPECT_EQ(exit_code("expect={status: ok}"), kExitHardwareFailed);
}

TEST(Deadlock, IsNotMistakenForLongGapsLinksStagesOrPackets) {
  const std::string scenario =
      "{topology: {kind: mesh, shape: [3]}, router: {vcs: 1},"
      " traffic: {packets: [{from: 0, to: 2}, {from: 1, to: 2}, {at: 1e12, from: 2, to: 0}]}}";
  for (const Settings& settings : std::vector<Settings>{
           {},
           {"topology.link_delay=20000"},
           {"topology.link_delay=3000", "topology.terminal_delay=2000", "router.buffer_flits=1"},
           {"router.pipeline={route: 4000, vc_alloc: 3000, credit: 2000}", "router.buffer_flits=2"},
           {"traffic.packet_flits=5000", "router.switching=store_and_forward"}}) {
    SCOPED_TRACE(testing::PrintToString(settings));
    expect_drained(simulate(scenario, settings));
  }
}

constexpr const char* kOnePacket =
    "{topology: {kind: mesh, shape: [3]}, traffic: {packets: [{from: 0, to: 2}]}}";

TEST(Deadlock, ALostPacketEndsTheRunThoughNothingWaitsInACycle) {
  Bench bench(kOnePacket);
  const Json results = bench.run([&](Cycle now) {
    if (now == 1) bench.fabric.packets().add(Message{}, Address{});
  });
  EXPECT_EQ(results["status"], "deadlock");
  EXPECT_THAT(failure_text(results), HasSubstr("nothing has moved"));
}

TEST(FailedCheck, EndsTheRunWithItsNameAndPlaceAndResetClearsIt) {
  Bench bench(kOnePacket);
  const Json results = bench.run([&](Cycle now) {
    if (now == 5) bench.fabric.injection(1).send(Flit{99, 0, 0, FlitKind::single});
  });
  EXPECT_EQ(results["status"], "check_failed");
  EXPECT_EQ(exit_code_of(results), kExitHardwareFailed);
  EXPECT_TRUE(results["makespan"].is_null());
  EXPECT_THAT(run_summary(bench.scenario, results, {}),
              HasSubstr("Check flit_once failed at router 1 port 0 in cycle 7"));
  expect_drained(bench.run());
}

}  // namespace
}  // namespace flitwave::simulation_test
