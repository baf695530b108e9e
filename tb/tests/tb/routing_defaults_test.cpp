// The default weight and detour budget, on the cases that a poor default loses.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/scenario/yaml/document.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::routing_defaults_test {
namespace {

TEST(FadingWeight, CarriesWhatHopsCarriesWhereTheQuickDetoursAreFull) {
  const std::string cabled =
      "{topology: {kind: hyperx, shape: [4, 4], terminals_per_router: 4, link_delay: [2m, 30m]}, router: "
      "{vcs: 8},"
      " traffic: {pattern: bit_complement, load: 0.34}, run: {warmup: 4000, measure: 4000, drain: false}}";
  for (const std::string name : {"ugal", "dimwar", "omniwar"}) {
    const Json fading = simulate(cabled, {"routing.algorithm=" + name});
    const Json hops = simulate(cabled, {"routing.algorithm=" + name, "routing.weight=hops"});
    EXPECT_NEAR(figure(fading, "throughput.accepted"), 0.34, 0.02 * 0.34) << name;
    EXPECT_LT(figure(fading, "latency.mean"), 1.1 * figure(hops, "latency.mean")) << name;
  }
}

TEST(FadingWeight, DetoursOverLongLinksEvenWhereFewVcsKeepQueuesShort) {
  const Json results = simulate(
      "{topology: {kind: hyperx, shape: [3], terminals_per_router: 2, link_delay: 40}, router: {vcs: 2},"
      " routing: {algorithm: ugal}, traffic: {pattern: tornado, load: 0.55}, run: {warmup: 2000, measure: "
      "8000}}");
  EXPECT_NEAR(figure(results, "throughput.accepted"), 0.55, 0.02);  // the direct links carry only 0.5
}

TEST(FadingWeight, KeepsTheLatencyThatPropagationGains) {
  const std::string scenario = read_scenario_text(source_path("scenarios/propagation_delay.yaml"));
  const auto latency = [&](const std::string& weight) {
    return figure(simulate(scenario, {"routing.weight=" + weight, "run.measure=3000"}), "latency.mean");
  };
  EXPECT_LT(latency("fading"), 1.02 * latency("propagation"));
}

TEST(FadingWeight, IsThePropagationWeightWhereEveryLinkTakesOneCycle) {
  const std::string batch =
      "{topology: {kind: hyperx, shape: [3, 3], terminals_per_router: 3}, routing: {algorithm: ugal},"
      " traffic: {pattern: tornado, packets_per_terminal: 100}}";
  EXPECT_EQ(simulate(batch).at("fingerprint"),
            simulate(batch, {"routing.weight=propagation"}).at("fingerprint"));
}

TEST(DetourBudget, IsWhatAnEvenSpreadNeedsAsFarAsTheVcsAllow) {
  const auto budget = [](const char* shape, const Settings& settings) {
    return resolved(fmt::format("{{topology: {{kind: hyperx, shape: {}}}, routing: {{algorithm: omniwar}}, "
                                "traffic: {{load: 0.1}}}}",
                                shape),
                    settings)["routing"]["detour_budget"];
  };
  EXPECT_EQ(budget("[8, 8]", {}), 2);
  EXPECT_EQ(budget("[8, 8]", {"router.vcs=3"}), 1);
  EXPECT_EQ(budget("[8, 8]", {"router.vcs=2", "routing.allow_deadlock=true"}), 1);
  EXPECT_EQ(budget("[8, 8]", {"router.vcs=6", "traffic.reply={flits: 1}"}), 1);
  EXPECT_EQ(budget("[8, 8]", {"router.classes=[{name: a}, {name: b}]", "traffic.class=a"}), 2);
  EXPECT_EQ(budget("[8, 8]", {"routing.detour_budget=0"}), 0);
  EXPECT_EQ(budget("[4, 4, 4]", {}), 1);
  EXPECT_EQ(budget("[4, 4, 4]", {"router.vcs=16"}), 2);
  EXPECT_EQ(budget("[4, 4]", {"router.vcs=16"}), 1);
  EXPECT_EQ(budget("[2, 2, 2]", {"router.vcs=16"}), 1);
}

TEST(DetourBudget, LetsOmniWarCarryTornadoPastWhatOneDetourCould) {
  // With one detour, half of the packets cross each dimension directly, so 8 terminals could send only 0.25.
  const Json results = simulate(
      "{topology: {kind: hyperx, shape: [8, 8], terminals_per_router: 8}, router: {vcs: 8}, routing: "
      "{algorithm: omniwar},"
      " traffic: {pattern: tornado, load: 0.3}, run: {warmup: 400, measure: 400, drain: false}}");
  EXPECT_NEAR(figure(results, "throughput.accepted"), 0.3, 0.01);
}

}  // namespace
}  // namespace flitwave::routing_defaults_test
