// The search for a configuration's highest stable load, alone and as `sweep --saturation` runs it.
#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/sweep/search.hpp"
#include "tb/sweep_fixture.hpp"

namespace flitwave::sweep_test {
namespace {

TEST(SweepSearch, FindsEveryThresholdUpToTheIdealThroughput) {
  for (const auto& [ideal, most] : {std::pair{Json(), 100}, {0.004, 0}, {0.25, 25}, {0.333, 33}, {1, 100}}) {
    for (int knee = 0; knee <= 100; ++knee) {
      const Search search = find_saturation(R"({"traffic": {}})", [&, bound = ideal](const Point& point) {
        const double load = Json::parse(point.scenario)["traffic"]["load"];
        return std::make_optional(Json{{"status", "ok"},
                                       {"latency.mean", load <= knee / 100.0 ? 50 : 50.1},
                                       {"throughput.demanded", load},
                                       {"bounds.zero_load_latency", 10},
                                       {"bounds.ideal_throughput", bound}});
      });
      EXPECT_EQ(search.saturation, std::min(knee, most) / 100.0);
      EXPECT_LE(search.probes.size(), 2 + std::log2(128));
    }
  }
}

TEST(SweepSearch, TakesAnUnsettledLoadAsStableOnlyWhileItsDeliveriesKeepUp) {
  const Search search = find_saturation(R"({"traffic": {}})", [](const Point& point) {
    const double load = Json::parse(point.scenario)["traffic"]["load"];
    return std::make_optional(Json{{"status", "unsettled"},
                                   {"packets.created", 1e6},
                                   {"packets.unroutable", 1e5},
                                   {"packets.lost", 1e5},
                                   {"throughput.offered", load},
                                   {"throughput.accepted", 0.8 * std::min(load, 0.4)}});
  });
  EXPECT_EQ(search.saturation, 0.4);
}

TEST(SweepSearch, HasNoAnswerIfNothingCouldRun) {
  for (const char* status : {"crashed", "invalid"}) {
    const auto fail = [&](const Point& /*point*/) { return std::make_optional(failed_row(status, "")); };
    EXPECT_EQ(find_saturation(R"({"traffic": {}})", fail).saturation, std::nullopt) << status;
  }
}

TEST(SweepSearch, ScalesEvenTheTiniestLoad) {
  const Json scenario = Json::parse(R"({"traffic": {"flows": [{"load": 0.5}, {"load": 1e-310}]}})");
  const Json flows = Json::parse(at_full_load(scenario, 0.5, 1))["traffic"]["flows"];
  EXPECT_EQ(flows[0]["load"], 1);
  EXPECT_EQ(flows[1]["load"], 2e-310);
}

TEST_F(Sweep, SaturationScalesFlowsTogether) {
  // Terminal 3 receives both flows, so it is full when each of the two senders offers a half on average.
  folder.write("s.yaml", R"(
      topology: {kind: single_router, terminals_per_router: 4}
      run: {warmup: 500, measure: 4000}
      traffic: {flows: [{name: a, sources: [0], pattern: map, map: [3, 3, 3, 3], load: 0.3},
                        {name: b, sources: [1], pattern: map, map: [3, 3, 3, 3], load: 0.1}]})");
  run("flitwave sweep s.yaml --out out --saturation");
  EXPECT_THAT(points()[0]["saturation"].get<double>(), testing::AllOf(testing::Ge(0.44), testing::Le(0.5)));
  for (const Json& row : points()) {
    const double load = row["traffic.load"];
    EXPECT_DOUBLE_EQ(row["throughput.demanded"], load * 2 / 4);
    if (load > 0.2) {
      EXPECT_NEAR(row["flows.a.throughput.offered"], 1.5 * load, 0.25 * load);
    }
  }
}

TEST_F(Sweep, SaturationWithRepliesIsALoadThatTheSourcesReach) {
  run("flitwave sweep s.yaml --out out --saturation --set run.measure=5000 --set "
      "'traffic.reply={outstanding: 8}'");
  const double saturation = points()[0]["saturation"];
  const Json alone = run_alone(fmt::format(
      "--set run.measure=5000 --set 'traffic={{load: {}, reply: {{outstanding: 8}}}}'", saturation));
  EXPECT_GT(saturation, 0.2);
  EXPECT_LE(2 * saturation, alone["bounds"]["ideal_throughput"]);
  EXPECT_NEAR(alone["throughput"]["accepted"], 2 * saturation, 0.07 * 2 * saturation);
}

TEST_F(Sweep, SaturationIsEmptyIfTheGivenLengthsEndBeforeTheFabricFills) {
  run("flitwave sweep s.yaml --out out --saturation --set topology.link_delay=2000");
  EXPECT_EQ(points()[0]["saturation"], nullptr);
}

TEST_F(Sweep, SaturationIsStableAndOneHundredthMoreIsNot) {
  run("flitwave sweep s.yaml --out out --saturation --vary routing.algorithm=minimal,valiant");
  std::map<std::string, double> saturations;
  for (const Json& row : points()) saturations[row["routing.algorithm"]] = row["saturation"];
  ASSERT_EQ(saturations.size(), 2);
  for (const auto& [algorithm, saturation] : saturations) {
    for (const double more : {0.0, 0.01}) {
      const Json alone = run_alone(
          fmt::format("--set routing.algorithm={} --set traffic.load={:.2f}", algorithm, saturation + more));
      const bool keeps_up =
          alone["throughput"]["accepted"] >= 0.99 * alone["throughput"]["offered"].get<double>();
      const bool carried = alone["status"] == "ok" || (alone["status"] == "unsettled" && keeps_up);
      const double limit = 5 * alone["bounds"]["zero_load_latency"].get<double>();
      EXPECT_EQ(carried && alone["latency"]["mean"] <= limit, more == 0) << algorithm;
    }
  }
  run("flitwave sweep s.yaml --out out --saturation --set routing.algorithm=valiant --vary "
      "traffic.load=0.125,1");
  ASSERT_EQ(points().size(), 2);
  EXPECT_EQ(points()[0]["status"], "ok");
  EXPECT_EQ(points()[1]["saturation"], saturations["valiant"]);
  EXPECT_EQ(points()[1]["status"], "saturated");
  EXPECT_EQ(points()[1]["cycles"], 200 + 1000 / 5);
  EXPECT_EQ(points()[1]["latency.mean"], nullptr);
}

}  // namespace
}  // namespace flitwave::sweep_test
