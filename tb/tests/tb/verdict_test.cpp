// How a steady run finds its length and reaches its verdict, and whether its intervals can be trusted.
#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/stats/batch_means.hpp"
#include "tb/random_scenario.hpp"

namespace flitwave::verdict_test {
namespace {

using testing::HasSubstr;

constexpr const char* kMesh = "{topology: {kind: mesh, shape: [4, 4]}}";
constexpr const char* kCabledHyperX =
    "{clock: 2GHz, topology: {kind: hyperx, shape: [4, 4], terminals_per_router: 4, link_delay: [2m, 30m],"
    " terminal_delay: 2m}, traffic: {packet_flits: 16}}";

std::string verdict_of(const Json& results) {
  return fmt::format("{}: {}", results["status"].get<std::string>(), results["reason"].dump());
}

Cycle measured_cycles(const Json& results) {
  return results["window"]["to"].get<Cycle>() - results["window"]["from"].get<Cycle>();
}

/// A first-order autoregressive series about 100, which forgets its past in about `memory` samples.
BatchMeans wandering_series(unsigned seed, double memory, double start = 0) {
  constexpr unsigned kSamples = 8000;
  Random random(seed, Purpose::arrivals, 0);
  BatchMeans series;
  double deviation = start;
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    deviation = deviation * (1 - 1 / memory) + random.unit() - 0.5;
    series.add(100 + deviation, sample * BatchMeans::kBins / kSamples);
  }
  return series;
}

TEST(BatchMeans, WithoutCorrelationOrSkewGiveStudentsInterval) {
  // Quarters swing by 5 about their batch's mean, and batches by 1 about 100.
  BatchMeans series;
  for (unsigned bin = 0; bin < BatchMeans::kBins; ++bin)
    series.add(100 + (bin % 2 == 0 ? 5 : -5) + (bin / 4 % 2 == 0 ? 1 : -1), bin);
  constexpr double kStudentsT19 = 2.093024;
  EXPECT_NEAR(series.interval().value().half_width, kStudentsT19 / std::sqrt(19), 1e-5);
}

TEST(BatchMeans, TheIntervalHolds95PercentOfStudentsDistributionForAnyNumberOfBatches) {
  for (unsigned batches = 2; batches <= 20; ++batches) {
    BatchMeans series;
    for (unsigned batch = 0; batch < batches; ++batch) series.add(batch % 2 == 0 ? 1 : -1, 4 * batch);
    const double freedom = batches - 1;
    const double standard_error = std::sqrt((1 - series.mean() * series.mean()) / freedom);
    const double t = series.interval().value().half_width / standard_error;
    // With x = sqrt(freedom) tan(angle), the density is proportional to cos(angle)^(freedom - 1).
    const auto area = [&](double angle) {
      constexpr int kSteps = 10'000;
      double sum = 0;
      for (int step = 0; step < kSteps; ++step)
        sum += std::pow(std::cos((step + 0.5) * angle / kSteps), freedom - 1);
      return sum * angle;
    };
    EXPECT_NEAR(area(std::atan(t / std::sqrt(freedom))) / area(std::acos(0.0)), 0.95, 1e-8) << batches;
  }
}

TEST(BatchMeans, IntervalsCoverTheMeanOfASeriesWhateverItsMemory) {
  for (const double memory : {1, 30, 300}) {
    unsigned covered = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
      const BatchMeans series = wandering_series(seed, memory);
      covered += std::abs(series.mean() - 100) <= series.interval().value().half_width ? 1 : 0;
    }
    EXPECT_NEAR(covered / 300.0, 0.95, 0.045) << memory;
  }
}

TEST(BatchMeans, FindTheBiasOfAColdStartAndSeldomOneThatIsNotThere) {
  unsigned false_alarms = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    false_alarms += wandering_series(seed, 10).initial_bias() > 0 ? 1 : 0;
    // A start of -1000 that fades over 100 samples takes 1000 * 100 / 8000 from the mean.
    EXPECT_NEAR(wandering_series(seed, 100, -1000).initial_bias(), 12.5, 1.5);
  }
  EXPECT_LE(false_alarms, 4);
}

TEST(Overload, NamesTheTerminalOrLinkThatIsOfferedTooMuch) {
  const std::string incast =
      "traffic={flows: [{load: 0.3, packet_flits: 16}, {name: incast, pattern: hotspot, hotspots: [63],"
      " hotspot_share: 1, sources: [0, 20, 40, 12], load: 0.3, packet_flits: 16}]}";
  EXPECT_THAT(verdict_of(simulate(kCabledHyperX, {incast})),
              HasSubstr("saturated: \"terminal 63 is offered 150%"));
  EXPECT_THAT(
      verdict_of(simulate(kCabledHyperX, {"router.vcs=16", "traffic={pattern: bit_complement, load: 0.28}"})),
      testing::ContainsRegex("saturated: \"the link from router .* is offered 112%"));
  EXPECT_THAT(
      verdict_of(simulate("{topology: {kind: mesh, shape: [8], link_delay: 500}, traffic: {load: 0.6}}")),
      HasSubstr("saturated: \"the link from router 3 to 4 is offered 120%"));
}

TEST(Overload, OfACreditLoopIsNamed) {
  // Four credits go round a loop of 2 + 2 * 10 + 1 cycles, so the link carries 4/23 of a flit a cycle.
  EXPECT_THAT(verdict_of(simulate(
                  "{topology: {kind: mesh, shape: [2], link_delay: 10}, router: {vcs: 1, buffer_flits: 4},"
                  " traffic: {load: 0.2, pattern: bit_complement, packet_flits: 16}}")),
              HasSubstr("saturated: \"the credit loop of the link from router 0 to 1 is offered 115%"));
}

TEST(Overload, IsFoundFromGrowthAloneWhereTheAnalysisHasNoAnswer) {
  const Json slow = simulate(kCabledHyperX, {"routing={algorithm: ugal, weight: hops}", "traffic.load=0.35",
                                             "traffic.pattern=bit_complement"});
  EXPECT_LT(figure(slow, "throughput.offered"), figure(slow, "bounds.ideal_throughput"));
  EXPECT_THAT(verdict_of(slow), testing::ContainsRegex("saturated: .*the backlog of .* grows"));

  // Two flows share the link from router 1 to 2, in a fabric too large to analyse in passing.
  const std::string large =
      "{topology: {kind: mesh, shape: [300]}, router: {buffer_flits: 2000}, traffic: {flows: ["
      " {sources: [0], pattern: hotspot, hotspots: [2], hotspot_share: 1, load: 0.53, packet_flits: 16},"
      " {sources: [1], pattern: hotspot, hotspots: [3], hotspot_share: 1, load: 0.53, packet_flits: 16}]}}";
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Json results = simulate(large, {fmt::format("run.seed={}", seed)});
    EXPECT_THAT(verdict_of(results),
                testing::ContainsRegex("saturated: \"the backlog .* the link from router 1 to 2 is full"));
    EXPECT_NE(
        simulate(large, {fmt::format("run={{seed: {}, warmup: 2000, measure: 10000}}", seed)})["status"],
        "ok");
  }
}

/// Two flows that cross one link of a line of routers, which together offer it `load`.
Json random_line(RandomScenario& random, double load) {
  const double share = random.between(1, 9) / 10.0;
  Json json{{"topology", {{"kind", "mesh"}, {"shape", {random.one_of({4, 260})}}}},
            {"router", {{"buffer_flits", random.one_of({"auto", 700, 3000})}}},
            {"run", {{"seed", random.between(0, 1000)}, {"max_cycles", 100'000}}}};
  json["topology"]["links"].push_back({{"between", {1, 2}}, {"delay", random.one_of({1, 30, 300})}});
  for (const unsigned source : {0U, 1U}) {
    json["traffic"]["flows"].push_back({{"sources", {source}},
                                        {"pattern", "hotspot"},
                                        {"hotspots", {random.between(2, 3)}},
                                        {"hotspot_share", 1},
                                        {"load", load * (source == 0 ? share : 1 - share)},
                                        {"packet_flits", random.one_of({1, 4, 16, 200})}});
  }
  return json;
}

TEST(Overload, OfOneLinkNeverReadsOkAndALighterLoadNeverReadsSaturated) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    RandomScenario random(seed);
    const std::string heavy = random_line(random, 1.06).dump();
    EXPECT_NE(simulate(heavy)["status"], "ok") << heavy;
    EXPECT_NE(simulate(heavy, {"run.warmup=500", "run.measure=3000"})["status"], "ok") << heavy;
    const std::string light = random_line(random, 0.7).dump();
    EXPECT_NE(simulate(light)["status"], "saturated") << light;
    EXPECT_NE(simulate(light, {"run.warmup=0", "run.measure=300"})["status"], "saturated") << light;
  }
}

TEST(Overload, IsNotSeenInAFlitThatLandsFromALongLinkOnWhichTheWindowSentNothing) {
  const std::string sparse = "{topology: {kind: mesh, shape: [4], link_delay: 300}, traffic: {load: 0.05}}";
  for (unsigned warmup = 2000; warmup < 2400; warmup += 10)
    EXPECT_NE(simulate(sparse, {fmt::format("run={{warmup: {}, measure: 10}}", warmup)})["status"],
              "saturated");
}

TEST(WarmUp, OutlastsTheLongestPathAndIsNotTrustedIfItIsGivenShorter) {
  const Settings far{"topology.link_delay=1km", "traffic.load=0.2"};
  const Json results = simulate(kMesh, far);
  EXPECT_EQ(results["status"], "ok");
  EXPECT_GE(results["window"]["from"], 6 * 5000);
  EXPECT_NEAR(figure(results, "throughput.accepted"), 0.2, 0.004);
  EXPECT_THAT(verdict_of(simulate(kMesh, {far[0], far[1], "run={warmup: 2000, measure: 10000}"})),
              HasSubstr("unsettled: \"the fabric was still filling"));
}

TEST(Window, GrowsUntilLongPacketsGiveTheWaitOfTheirQueue) {
  // One terminal sends, so its link is the only queue: M/D/1, with a wait of L * rho / (2 (1 - rho)).
  const std::string queue =
      "{topology: {kind: single_router, terminals_per_router: 2},"
      " traffic: {sources: [0], pattern: neighbour, load: 0.5, packet_flits: 3000}, run: {precision: 10%}}";
  const Json results = simulate(queue);
  EXPECT_EQ(results["status"], "ok");
  EXPECT_LE(figure(results, "latency.ci95"), 0.1 * figure(results, "latency.mean"));
  EXPECT_NEAR(figure(results, "latency.mean"), figure(results, "bounds.zero_load_latency") + 1500,
              2 * figure(results, "latency.ci95"));
  EXPECT_THAT(verdict_of(simulate(queue, {"run={warmup: 2000, measure: 10000}"})),
              HasSubstr("unsettled: \"the window is shorter than 10 of the packets"));
}

TEST(Window, IsNotTrustedIfItIsHardlyLongerThanAWaitInTheQueues) {
  const std::string overloaded =
      "{topology: {kind: torus, shape: [5]}, router: {buffer_flits: 2000},"
      " traffic: {pattern: tornado, load: 0.37, packet_flits: 500}, run: {seed: 3}}";
  EXPECT_THAT(verdict_of(simulate(overloaded, {"run.warmup=2000", "run.measure=10000"})),
              testing::ContainsRegex("unsettled: .*too much of the window"));
}

TEST(Window, OutlastsTheSettlingOfOneNearlyFullQueueThatFewPacketsMeet) {
  // Terminal 63 is offered 0.98, so its queue of 16-flit packets relaxes in 2 * 16 * 0.98 / 0.02^2 cycles.
  const std::string incast =
      "traffic={flows: [{load: 0.196, packet_flits: 16}, {pattern: hotspot, hotspots: [63], hotspot_share: 1,"
      " sources: [0, 20, 40, 12], load: 0.196, packet_flits: 16}]}";
  EXPECT_EQ(simulate(kCabledHyperX, {incast, "run.max_cycles=50000"})["status"], "unsettled");
}

TEST(Window, WaitsForRareLongPacketsOnlyIfTheyCouldMoveTheMean) {
  const auto with_rare = [](double load) {
    return simulate(
        kMesh,
        {fmt::format(
             "traffic={{flows: [{{load: 0.1}}, {{name: rare, load: {}, packet_flits: 1000, sources: [0]}}]}}",
             load),
         "run={seed: 3, max_cycles: 12000}"});
  };
  EXPECT_THAT(verdict_of(with_rare(0.005)), HasSubstr("too few of the long packets or bursts of flow rare"));
  EXPECT_EQ(with_rare(0.00001)["status"], "ok");
}

TEST(Window, StaysAtItsMinimumAtLineRateIfNothingQueues) {
  for (const char* shape : {"[2]", "[4, 4]"}) {
    const Json results = simulate(kMesh, {fmt::format("topology.shape={}", shape), "run.max_cycles=50000",
                                          "traffic={load: 1, packet_flits: 1, pattern: neighbour}"});
    EXPECT_EQ(results["status"], "ok");
    EXPECT_EQ(measured_cycles(results), 10'000);
  }
}

TEST(Window, GivesIntervalsThatCoverTheMeanWaitOfABusyQueue) {
  // Bernoulli arrivals of L-flit packets wait rho * (L - 1) / (2 (1 - rho)) for their link: 5.25 cycles here.
  const std::string queue =
      "{topology: {kind: single_router, terminals_per_router: 2},"
      " traffic: {sources: [0], pattern: neighbour, load: 0.6, packet_flits: 8}}";
  unsigned covered = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Json results = simulate(queue, {fmt::format("run.seed={}", seed)});
    const double error = figure(results, "latency.mean") - figure(results, "bounds.zero_load_latency") - 5.25;
    covered += std::abs(error) <= figure(results, "latency.ci95") ? 1 : 0;
  }
  EXPECT_GE(covered, 34);
}

TEST(Window, ThatWasFoundGivesTheSameResultsAndPacketsWhenItIsGiven) {
  struct Case {
    Settings settings;
    bool longer;
    bool later;
  };
  for (const auto& [settings, longer, later] : std::vector<Case>{
           {{"traffic.load=0.3"}, false, false},
           {{"traffic={load: 0.5, packet_flits: 8}"}, true, false},
           {{"traffic={load: 0.1, reply: {}}", "run={precision: 0.5%, drain: false}"}, true, false},
           // The requesters' backlogs go on building for longer than the least warm-up.
           {{"topology.shape=[4]",
             "traffic={load: 0.5, packet_flits: 1, reply: {flits: 1, outstanding: 300}}"},
            true,
            true}}) {
    SCOPED_TRACE(testing::PrintToString(settings));
    const LoggedRun found = simulate_logged(kMesh, settings);
    const Cycle warmup = found.results["window"]["from"];
    EXPECT_EQ(warmup > 2000, later);
    EXPECT_EQ(measured_cycles(found.results) > 10'000, longer);
    Settings lengths = settings;
    lengths.push_back(fmt::format("run.warmup={}", warmup));
    lengths.push_back(fmt::format("run.measure={}", measured_cycles(found.results)));
    const LoggedRun given = simulate_logged(kMesh, lengths);
    for (const char* key : {"window", "fingerprint", "latency", "throughput", "packets", "links", "stalls"})
      EXPECT_EQ(given.results[key], found.results[key]) << key;
    EXPECT_TRUE(std::ranges::equal(given.packets, found.packets, {}, &PacketRow::id, &PacketRow::id));
  }
}

TEST(Window, KeepsALengthThatIsGivenAndStopsAtItsCap) {
  const Json longer = simulate(kMesh, {"traffic.load=0.6", "run={warmup: 123, precision: 1%}"});
  EXPECT_EQ(longer["window"]["from"], 123);
  EXPECT_GT(measured_cycles(longer), 10'000);
  EXPECT_LE(figure(longer, "latency.ci95"), 0.01 * figure(longer, "latency.mean"));
  EXPECT_EQ(measured_cycles(simulate(kMesh, {"topology.link_delay=1000", "run.measure=777"})), 777);

  const Json capped = simulate(kMesh, {"run={precision: 0.001%, max_cycles: 50000}"});
  EXPECT_THAT(verdict_of(capped), testing::ContainsRegex("unsettled: .*precision.*run.max_cycles"));
  EXPECT_EQ(capped["window"], Json({{"from", 2000}, {"to", 42'000}}));
}

}  // namespace
}  // namespace flitwave::verdict_test
