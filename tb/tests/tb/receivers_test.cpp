// Slow receivers against their rate, queueing theory and the analysis.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/hw/fabric/latency_bound.hpp"
#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "support/program.hpp"
#include "tb/random_scenario.hpp"

namespace flitwave::receivers_test {
namespace {

using testing::HasSubstr;

constexpr const char* kPair = "topology: {kind: mesh, shape: [2]}\n";

/// Terminal 0 sends to terminal 1, which is the receiver.
std::string one_way(const std::string& receiver, const std::string& traffic) {
  return fmt::format("{}receivers: [{{terminals: [1], {}}}]\ntraffic: {}\n", kPair, receiver, traffic);
}

std::string burst_of(unsigned flits) {
  return fmt::format("{{pattern: neighbour, sources: [0], packet_flits: 1, packets_per_terminal: {}}}",
                     flits);
}

TEST(Receivers, TakeEachFlitWhenAServerInWholeNumbersWould) {
  const std::string traffic = burst_of(700);
  const std::vector<PacketRow> arrivals = simulate_logged(one_way("rate: 1", traffic)).packets;
  for (const Cycle percent : {1, 10, 25, 30, 60, 70, 99}) {
    const std::string receiver = fmt::format("rate: {}, buffer_flits: 700", percent / 100.0);
    const std::vector<PacketRow> taken = simulate_logged(one_way(receiver, traffic)).packets;
    ASSERT_EQ(taken.size(), 700);
    Cycle free_at = 0;  // in ticks, of which a cycle has `percent` and a flit takes 100
    for (std::size_t flit = 0; flit < taken.size(); ++flit) {
      const Cycle start = std::max(free_at, arrivals[flit].delivered * percent);
      ASSERT_EQ(taken[flit].delivered, start / percent) << percent << "%, flit " << flit;
      free_at = start + 100;
    }
  }
}

TEST(Receivers, SaveUpNoIdleTime) {
  const LoggedRun run = simulate_logged(
      one_way("rate: 0.3", "{packets: [{from: 0, to: 1, flits: 8}, {at: 1e9, from: 0, to: 1, flits: 8}]}"));
  for (const PacketRow& packet : run.packets) EXPECT_EQ(packet.latency(), 5 * 2 + 1 + 1 + 7 * 10 / 3);
  EXPECT_EQ(run.packets.size(), 2);
}

TEST(Receivers, QueueAsADeterministicServerDoes) {
  // With Bernoulli arrivals of chance p and a service of s cycles, the mean wait is p s (s - 1) / 2 (1 - p
  // s).
  const Json results = simulate(
      one_way("rate: 0.25", "{pattern: map, map: [1, 1], sources: [0], load: 0.15, packet_flits: 1}"),
      {"run={warmup: 1000, measure: 300000}"});
  EXPECT_NEAR(figure(results, "latency.mean"), 12 + 0.6 * 3 / (2 * 0.4), 0.1);
}

TEST(Receivers, HoldTheirBufferfulAndNoMore) {
  for (const auto& [depth, shared] : {std::pair{1U, 0U}, {16U, 0U}, {16U, 5U}}) {
    const LoggedRun run =
        simulate_logged(one_way(fmt::format("rate: 0.001, buffer_flits: {}", depth), burst_of(100)),
                        {fmt::format("router={{vcs: 1, shared_flits: {}}}", shared)});
    const auto sent_early =
        std::ranges::count_if(run.packets, [](const PacketRow& row) { return row.injected < 900; });
    EXPECT_EQ(sent_early, 1 + depth + shared + 2 * (8 + shared));  // one taken, and three full buffers
  }
}

TEST(Receivers, BackUpToTheSendersAndSlowOnlyTheFlowsThatShareTheirLinks) {
  const std::string scenario = R"(
      topology: {kind: mesh, shape: [4]}
      traffic:
        flows:
          - {name: hot, pattern: map, map: [3, 3, 3, 3], sources: [0], load: 0.5}
          - {name: beside, pattern: map, map: [2, 2, 2, 2], sources: [1], load: 0.35}
          - {name: apart, pattern: map, map: [0, 0, 0, 0], sources: [3], load: 0.35}
      run: {warmup: 2000, measure: 10000, drain: false})";
  const Json fast = simulate(scenario);
  const Json slow = simulate(scenario, {"receivers=[{terminals: [3], rate: 0.25, buffer_flits: 16}]"});
  EXPECT_EQ(slow["status"], "saturated");
  EXPECT_DOUBLE_EQ(figure(slow, "flows.hot.throughput.accepted"), 0.25);
  EXPECT_GT(figure(slow, "flows.beside.latency.mean"), 5 * figure(fast, "flows.beside.latency.mean"));
  EXPECT_EQ(slow["flows"]["apart"]["latency"], fast["flows"]["apart"]["latency"]);
}

TEST(Receivers, AtFullRateChangeNothing) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const std::string scenario = RandomScenario(seed).whole(true).dump();
    EXPECT_EQ(simulate(scenario, {"receivers=[{terminals: all}]"})["fingerprint"],
              simulate(scenario)["fingerprint"])
        << scenario;
  }
}

/// No receiver has taken more flits than its rate allows in the whole run.
void expect_within_rates(const LoggedRun& run, const FabricParams& fabric) {
  std::map<TerminalId, double> flits;
  for (const PacketRow& packet : run.packets) flits[packet.to] += packet.flits;
  for (const auto& [terminal, taken] : flits)
    EXPECT_LE(taken, 1 + fabric.receive_rate(terminal) * figure(run.results, "cycles"));
}

TEST(Receivers, InRandomFabricsDrainAndRepeatAfterResetFromTheEchoAndInReverse) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomScenario draw(seed);
    const bool finite = seed % 4 != 0;  // a steady run leaves flits in the buffers for reset to clear
    const Json json = draw.with_receivers(draw.any(finite));
    SCOPED_TRACE(json.dump());
    const Scenario scenario = RandomScenario::read(json);
    const LoggedRun run = simulate_logged(json.dump());
    EXPECT_THAT(run.results["status"].get<std::string>(),
                testing::Not(testing::AnyOf("deadlock", "check_failed")));
    EXPECT_TRUE(!finite || run.results["status"] == "ok");
    expect_within_rates(run, scenario.fabric);
    const Json second = in_child([&] {
      Simulation& simulation = Simulation::elaborate(scenario);
      simulation.run();
      return stored_results(scenario, simulation.run());
    });
    EXPECT_EQ(second, run.results);
    EXPECT_EQ(simulate(json_text(second["scenario"]), {"run.build_order=reverse"})["fingerprint"],
              second["fingerprint"]);
  }
}

TEST(Receivers, AreNotMistakenForDeadlockAndHideNone) {
  const Json slow = simulate(one_way("rate: 0.0001, buffer_flits: 1", "{packets: [{from: 0, to: 1}]}"));
  EXPECT_EQ(slow["status"], "ok");
  EXPECT_EQ(slow["makespan"], 12 + 3 * 10'000);
  const Json ring = simulate(R"(
      topology: {kind: torus, shape: [6]}
      router: {vcs: 1, buffer_flits: 2}
      routing: {allow_deadlock: true}
      traffic: {pattern: tornado, packets_per_terminal: 50}
      receivers: [{terminals: all, rate: 0.0001}])");
  EXPECT_EQ(ring["status"], "deadlock");
  EXPECT_GE(ring["deadlock"]["cycle"].size(), 6);
}

TEST(Receivers, GiveALonePacketItsZeroLoadLatency) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomScenario draw(seed);
    Json json{{"topology", {{"kind", "mesh"}, {"shape", {3}}, {"terminal_delay", draw.between(1, 9)}}},
              {"router", {{"pipeline", draw.pipeline()}, {"shared_flits", draw.one_of({0, 0, 2})}}}};
    if (draw.one_in(4)) json["router"]["switching"] = "store_and_forward";
    json["traffic"]["packets"].push_back({{"from", 0}, {"to", 2}, {"flits", draw.between(1, 40)}});
    json = draw.with_receivers(json);
    SCOPED_TRACE(json.dump());
    const Json results = simulate(json.dump());
    EXPECT_EQ(figure(results, "latency.max"), figure(results, "bounds.zero_load_latency"));
    EXPECT_LE(results["latency"]["max"], lone_latency_bound(RandomScenario::read(json).fabric));
  }
}

TEST(Receivers, BoundTheIdealThroughputUnderAnyRouting) {
  for (const std::string algorithm : {"minimal", "valiant", "ugal"}) {
    const Scenario scenario = parse_scenario(
        "{topology: {kind: hyperx, shape: [4]}, receivers: [{terminals: [3], rate: 0.25}, {terminals: [0], "
        "rate: 0.5}]}",
        "s.yaml", Settings{"routing.algorithm=" + algorithm});
    const Json analysis = analyze(scenario.fabric, scenario.traffic, std::nullopt);
    EXPECT_EQ(analysis["ideal_throughput"], 0.25);
    EXPECT_EQ(analysis["bottlenecks"]["list"],
              Json::parse(R"([{"kind": "ejection", "terminal": 3, "rate": 0.25, "load": 4}])"));
  }
}

TEST(Receivers, AreRefusedByPlaceAndCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[{terminals: [2]}]", "receivers.0.terminals.0: expected a whole number from 0 to 1"},
           {"[{terminals: [1, 1]}]", "receivers.0.terminals: terminal 1 is listed twice"},
           {"[{terminals: [1]}, {terminals: all}]", "receivers.1.terminals: terminal 1 is listed twice"},
           {"[{terminals: []}]", "at least one terminal"},
           {"[{rate: 0.5}]", "receivers.0.terminals: this key is required"},
           {"[{terminals: [1], rate: 0}]", "receivers.0.rate: expected a number from 1e-06 to 1"},
           {"[{terminals: [1], rate: 1.01}]", "receivers.0.rate: expected"},
           {"[{terminals: [1], rate: .nan}]", "receivers.0.rate: expected"},
           {"[{terminals: [1], buffer_flits: 0}]", "receivers.0.buffer_flits: expected"},
           {"{terminals: [1]}", "receivers: expected a list such as"},
           {"[{terminals: [1], buffer_flits: 3}]\nrouter: {switching: virtual_cut_through}",
            "receivers.0.buffer_flits: virtual_cut_through needs a receiver's buffer of at least 4 flits"},
           {"[{terminals: [1]}]\nrouter: {switching: deflection}",
            "receivers: this key does not apply to deflection"}}) {
    const std::string scenario = kPair + ("receivers: " + text);
    EXPECT_THAT([&] { parse_scenario(scenario, "s.yaml"); },
                testing::ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

TEST(Receivers, AreRefusedByTheCommandsThatHaveNoCreditsUnlessTurnedOff) {
  const Folder folder;
  folder.write("s.yaml",
               "{topology: {kind: hypercube, dimensions: 2}, receivers: [{terminals: [1], rate: 0.5}]}");
  for (const std::string command : {"flitwave steps s.yaml", "flitwave schedule s.yaml"}) {
    const ProgramRun ran = folder.run(command);
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_THAT(ran.err, HasSubstr("receivers: this key does not apply to"));
    EXPECT_EQ(folder.run(command + " --set receivers=none").exit_code, 0);
  }
}

}  // namespace
}  // namespace flitwave::receivers_test
