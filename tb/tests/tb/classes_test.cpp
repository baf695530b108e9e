// Traffic classes: priority, shares, and how traffic names a class.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::classes_test {
namespace {

using testing::HasSubstr;

constexpr std::array kRouters{"queueing: input",
                              "queueing: virtual_output",
                              "queueing: combined, speedup: 1.5",
                              "queueing: output",
                              "hold_switch: true, speculative: true, arbiter: age",
                              "switch_allocator: islip, shared_flits: 8",
                              "switch_allocator: wavefront, input_speedup: 2"};

TEST(Priority, KeepsALightClassAsQuickBesideSaturatingBulkAsAlone) {
  for (std::size_t at = 0; at < kRouters.size(); ++at) {
    const std::string scenario = fmt::format(
        "{{topology: {{kind: hyperx, shape: [3, 3], terminals_per_router: 3, link_delay: [1, 3]}}, routing: "
        "{{algorithm: {}}},"
        " router: {{{}, classes: [{{name: bulk}}, {{name: control, priority: 1}}]}}, run: {{warmup: 1000, "
        "measure: 3000}},"
        " traffic: {{flows: [{{name: bulk, load: 1, packet_flits: 16}}, {{name: control, class: control, "
        "load: 0.01, packet_flits: 2}}]}}}}",
        at % 2 == 0 ? "ugal" : "minimal", kRouters[at]);
    const Json beside = simulate(scenario);
    EXPECT_EQ(beside["status"], "saturated") << scenario;
    EXPECT_LE(figure(beside, "flows.control.latency.p99"),
              1.25 * figure(simulate(scenario, {"traffic.flows.0.load=0"}), "flows.control.latency.p99"))
        << scenario;
    EXPECT_EQ(figure(beside, "flows.control.detours.fraction"), 0) << scenario;
  }
}

/// Each class sends all that it can over one link. Terminals 0 and 1 are on one side of it.
std::string flow(const char* name, unsigned flits, TerminalId from, TerminalId to) {
  return fmt::format(
      "{{name: {0}, class: {0}, load: 1, packet_flits: {1}, sources: [{2}], pattern: hotspot, hotspots: "
      "[{3}], hotspot_share: 1}}",
      name, flits, from, to);
}

Json share_a_link(const std::string& router, const std::string& flows, const Settings& settings = {}) {
  return simulate(fmt::format("{{topology: {{kind: mesh, shape: [2], terminals_per_router: 3}}, router: "
                              "{{{}}}, traffic: {{flows: [{}]}},"
                              " run: {{warmup: 3000, measure: 8000, drain: false}}}}",
                              router, flows),
                  settings);
}

void expect_three_to_one(const Json& results, double rate) {
  EXPECT_NEAR(figure(results, "flows.a.throughput.accepted"), 0.75 * rate, 0.0075 * rate)
      << results["scenario"];
  EXPECT_NEAR(figure(results, "flows.b.throughput.accepted"), 0.25 * rate, 0.0025 * rate)
      << results["scenario"];
}

constexpr const char* kThreeToOne = ", classes: [{name: a, weight: 3}, {name: b}]";

TEST(Weights, ShareALinksFlitsWhateverThePacketsLengths) {
  for (const std::string router : kRouters) {
    for (const auto& [first, second] : {std::pair{1, 64}, {64, 1}, {4, 4}}) {
      for (const TerminalId other : {0, 1})
        expect_three_to_one(
            share_a_link(router + kThreeToOne, flow("a", first, 0, 3) + ", " + flow("b", second, other, 4)),
            1);
    }
  }
}

TEST(Weights, ShareASlowLinkAndASlowReceiverToo) {
  const std::string flows = flow("a", 2, 0, 3) + ", " + flow("b", 9, 1, 3);
  for (const std::string router : kRouters) {
    for (const char* setting :
         {"topology.links=[{between: [0, 1], rate: 0.25}]", "receivers=[{terminals: [3], rate: 0.25}]"})
      expect_three_to_one(share_a_link(router + kThreeToOne, flows, {setting}), 0.25);
  }
}

TEST(Weights, DivideWhatAHigherPriorityLeaves) {
  const Json results =
      share_a_link("classes: [{name: b}, {name: c, priority: 2, weight: 0.01}, {name: a, weight: 3}]",
                   flow("a", 8, 0, 3) + ", " + flow("b", 8, 1, 4) + ", " + flow("c", 1, 2, 5),
                   {"traffic.flows.2.load=0.4"});
  EXPECT_NEAR(figure(results, "flows.c.throughput.accepted"), figure(results, "flows.c.throughput.offered"),
              0.001);
  expect_three_to_one(results, 1 - figure(results, "flows.c.throughput.accepted"));
}

TEST(Weights, LeaveTheInputsOfOneClassTheirEqualShares) {
  // With one arbiter for both classes, a's grants would always leave it pointing at the same one of b's
  // inputs.
  const Json results =
      share_a_link(std::string("vcs: 16") + kThreeToOne, flow("a", 4, 0, 3) + ", " + flow("b", 4, 1, 4),
                   {"traffic.flows.1.sources=[1, 2]"});
  EXPECT_NEAR(figure(results, "throughput.min_source"), 0.125, 0.005);
}

const std::string kTwoClasses =
    "topology: {kind: mesh, shape: [2]}\nrouter: {classes: [{name: Control, priority: 1}, {name: 'bulk, "
    "slow'}]}\n";

TEST(Classes, ComeFromATracesColumnAndGoBackIntoThePacketLog) {
  const Folder folder;
  folder.write("s.yaml", kTwoClasses + "traffic: {trace: t.csv}");
  folder.write("t.csv", "at,from,to,flits,CLASS\r\n0,0,1,100,\r\n10,0,1,4,control\r\n");
  const ProgramRun first = folder.run("flitwave run s.yaml --json first.json --packets p.csv");
  ASSERT_EQ(first.exit_code, 0) << first.err;
  const Json results = folder.json("first.json");
  EXPECT_EQ(results["flows"]["Control"]["latency"]["max"], 5 * 2 + 4 + 1);
  EXPECT_EQ(results["flows"]["bulk, slow"]["latency"]["max"], 5 * 2 + 100 + 1 + 4);
  ASSERT_EQ(folder.run("flitwave run s.yaml --set traffic.trace=p.csv --json again.json").exit_code, 0);
  EXPECT_EQ(folder.json("again.json")["flows"], results["flows"]);

  EXPECT_EQ(folder.run("flitwave run s.yaml --set router.classes=none").exit_code, 0);
  folder.write("t.csv", "at,from,to,flits,class\n0,0,1,4,contrl\n");
  EXPECT_THAT(folder.run("flitwave run s.yaml").err,
              HasSubstr("t.csv:2: class: expected one of router.classes, found 'contrl'"));
}

TEST(Classes, AreNamedByListedPacketsCollectivesAndReplies) {
  const Json listed =
      simulate(kTwoClasses +
               "traffic: {packets: [{from: 0, to: 1, flits: 50}, {at: 5, from: 0, to: 1, class: control}]}");
  EXPECT_EQ(listed["flows"]["Control"]["latency"]["max"], 5 * 2 + 4 + 1);
  EXPECT_EQ(listed["scenario"]["traffic"]["class"], "bulk, slow");
  for (const char* traffic : {"{collective: broadcast, class: control}", "{collective: all_to_all}",
                              "{packets_per_terminal: 9, reply: {}}"}) {
    const Settings settings{fmt::format("traffic={}", traffic), "router.vcs=16"};
    EXPECT_EQ(simulate(kTwoClasses, settings)["makespan"],
              simulate(kTwoClasses, {settings[0], "router={vcs: 8, classes: [{name: control}]}"})["makespan"])
        << traffic;
  }
}

TEST(Classes, AreRefusedWithThePlaceAndWhatIsNeeded) {
  expect_refused(kTwoClasses, {{"traffic: {class: ^contrl}", "did you mean 'control'"},
                               {"traffic: {flows: [{class: ^fast}]}", "the choices are control"}});
  expect_refused(
      "topology: {kind: torus, shape: [4, 4]}\n",
      {{"traffic: {class: ^bulk}", "no traffic class 'bulk'; list it under router.classes"},
       {"router: {vcs: ^5, classes: [{name: a}, {name: b}, {name: c}]}",
        "at least 6 VCs (2 for each of the 3 traffic classes), found 5"},
       {"traffic: {reply: {}}\nrouter: {vcs: ^4, classes: [{name: a}, {name: b}]}", "at least 8 VCs"},
       {"router: {classes: [{name: a}, {name: ^A}]}", "another class is called"},
       {"router: {classes: [^{priority: 1}]}", "required"},
       {"router: {classes: [{name: a, weight: ^0}]}", "from 0.001 to 1000"},
       {"router: {classes: ^3}", "a list such as"}});
  EXPECT_EQ(resolved(kTwoClasses)["router"]["vcs"], 8);
  EXPECT_EQ(refusal(kTwoClasses + "traffic: {class: control}", {"router.classes=none"}), "accepted");
}

TEST(Classes, WithTooFewVcsForTheirShareGetAWarning) {
  const std::string scenario =
      "{topology: {kind: mesh, shape: [2]}, router: {classes: [{name: a, weight: 3}, {name: b}]}, "
      "traffic: {class: a, load: 1, packet_flits: 1}}";
  EXPECT_THAT(parse_scenario(scenario, "s.yaml", Settings{"router.vcs=4"}).warnings,
              testing::ElementsAre(testing::HasSubstr("share of 0.75: its 2 VCs can carry 0.667")));
  EXPECT_THAT(parse_scenario(scenario, "s.yaml").warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace flitwave::classes_test
