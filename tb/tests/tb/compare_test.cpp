// `flitwave compare`, as a user runs it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/program.hpp"
#include "support/simulate.hpp"

namespace flitwave::compare_test {
namespace {

using testing::HasSubstr;

const std::string kLonePacket = " --set 'traffic={packets: [{from: 0, to: 8}]}'";  // through five routers

class Compare : public testing::Test {
 protected:
  Compare() {
    folder.write("a.yaml",
                 "topology: {kind: mesh, shape: [3, 3]}\ntraffic: {load: 0.2}\nrun: {seed: 7, warmup: 200, "
                 "measure: 1000}\nexpect: {latency.mean: {max: 1}}\n");
  }

  /// Compares a.yaml with a b.yaml that adds `changes` to it.
  Json compare(const std::string& changes, const std::string& options = "", int exit_code = 0) {
    folder.write("b.yaml", "extends: a.yaml\n" + changes);
    ran = folder.run("flitwave compare a.yaml b.yaml --json - " + options);
    EXPECT_EQ(ran.exit_code, exit_code) << ran.err;
    return Json::parse(ran.out);
  }

  Folder folder;
  ProgramRun ran;
};

TEST_F(Compare, AScenarioIsNoDifferentFromItself) {
  const Json found = Json::parse(folder.run("flitwave compare a.yaml ./a.yaml --json -").out);
  EXPECT_EQ(found["verdict"]["headline"], "No difference was found between a (A) and a (B).");
  EXPECT_EQ(found["seeds"].size(), 10);
  EXPECT_EQ(found["differences"], Json::array());
  ASSERT_TRUE(found["metrics"].contains("latency.mean"));
  for (const Json& metric : found["metrics"]) {
    EXPECT_EQ(metric["difference"], 0);
    EXPECT_EQ(metric["ci95"], 0);
    EXPECT_EQ(metric["differs"], false);
  }
}

TEST_F(Compare, FindsOneCycleMoreInThePipeline) {
  const Json found = compare("router: {pipeline: {crossbar: 2}}\nrun: {seed: 99}", "-j 2");
  EXPECT_EQ(found["verdict"]["outcome"], "worse");
  EXPECT_EQ(found["differences"], Json::parse(R"([{"key": "router.pipeline.crossbar", "a": 1, "b": 2}])"));
  EXPECT_THAT(ran.err, HasSubstr("b.yaml: its run.seed is not used"));
  const Json& latency = found["metrics"]["latency.mean"];
  EXPECT_NEAR(latency["difference"], found["metrics"]["hops.mean"]["a"].get<double>() + 1,
              0.2);  // a cycle a router
  for (const Json& metric : found["metrics"])
    EXPECT_EQ(metric["differs"], std::abs(metric["difference"].get<double>()) > metric["ci95"]);
  EXPECT_EQ(latency["by_seed"]["b"][2],
            simulate(folder.read("a.yaml"), {"router.pipeline.crossbar=2", "run.seed=9"})["latency"]["mean"]);
  EXPECT_EQ(folder.run("flitwave compare a.yaml b.yaml --json - -j 1").out, ran.out);
}

TEST_F(Compare, RunsThatNoSeedChangesDifferExactly) {
  const Json found = compare("router: {pipeline: {route: 2}}", "--seeds 2" + kLonePacket);
  EXPECT_EQ(found["verdict"]["metric"], "makespan");
  EXPECT_EQ(found["metrics"]["makespan"]["difference"], 5);
  EXPECT_EQ(found["metrics"]["makespan"]["ci95"], 0);
  EXPECT_EQ(found["metrics"]["makespan"]["differs"], true);
}

TEST_F(Compare, DifferentClocksAreJudgedInRealTime) {
  const Json found =
      compare("clock: 0.5ns\nunits: cycles\nrouter: {pipeline: {route: 2}}", "--seeds 2" + kLonePacket);
  const Json& cycles = found["metrics"]["makespan"];
  EXPECT_EQ(cycles["shown"], false);
  EXPECT_EQ(found["metrics"]["physical.makespan_ns"]["b"], (cycles["a"].get<double>() + 5) / 2);
  EXPECT_EQ(found["verdict"]["outcome"], "better");
}

TEST_F(Compare, LessWorkIsNotCalledBetter) {
  EXPECT_EQ(compare("traffic: {load: 0.05}")["verdict"]["outcome"], "different");
  EXPECT_THAT(ran.err, HasSubstr("offered different loads"));
  EXPECT_EQ(compare("faults: {routers: [8]}")["verdict"]["outcome"], "different");
  EXPECT_THAT(ran.err, HasSubstr("Faults kept b from delivering"));
}

TEST_F(Compare, EachSeedDrawsItsOwnFaults) {
  const Json found = compare("faults: {random_links: 2}", "--seeds 2");
  EXPECT_EQ(found["designs"]["b"]["runs"][1]["fingerprint"],
            simulate(folder.read("a.yaml"), {"faults.random_links=2", "run.seed=8"})["fingerprint"]);
}

TEST_F(Compare, SaturationIsNoLatencyDifference) {
  const Json found = compare("router: {vcs: 1, buffer_flits: 1}", "--seeds 4");
  EXPECT_THAT(found["verdict"]["headline"].get<std::string>(),
              testing::StartsWith("b cannot carry its load"));
  const Json& latency = found["metrics"]["latency.mean"];
  EXPECT_TRUE(latency["a"].is_number() && latency["b"].is_null() && latency["difference"].is_null());
  EXPECT_EQ(latency["differs"], false);
  EXPECT_EQ(found["metrics"]["throughput.accepted"]["finding"], "worse");
}

TEST_F(Compare, AFlowThatKeepsUpInASaturatedFabricIsStillCompared) {
  const Json found = compare(
      "router: {pipeline: {crossbar: 3}}",
      "--seeds 4 --set run.measure=3000 --set 'router.classes=[{name: high, priority: 1}, {name: low}]' "
      "--set 'traffic={flows: [{name: c, class: high, load: 0.1}, {name: d, class: low, load: 1}]}'");
  EXPECT_EQ(found["metrics"]["flows.c.latency.mean"]["finding"], "worse");
  EXPECT_EQ(found["metrics"]["flows.d.latency.mean"]["finding"], "not compared: both saturated");
}

TEST_F(Compare, ADeadlockEndsTheComparison) {
  const Json found = compare(
      "topology: {kind: torus, shape: [8]}\nrouter: {vcs: 1}\nrouting: {allow_deadlock: true}\n"
      "traffic: {pattern: tornado, load: 0.9, packet_flits: 16}",
      "--seeds 2", 3);
  EXPECT_EQ(found["verdict"]["headline"], "b deadlocked on every seed. The two cannot be compared.");
  for (const Json& metric : found["metrics"]) EXPECT_TRUE(metric["b"].is_null());
}

TEST_F(Compare, AFlowOfOneSideIsListedButNotCompared) {
  folder.write("a.yaml",
               "topology: {kind: mesh, shape: [3]}\ntraffic: {flows: [{name: x}]}\nrun: {measure: 3000}");
  const Json found = compare("traffic: {flows: [{name: y}]}", "--seeds 2");
  EXPECT_EQ(found["differences"], Json::parse(R"([{"key": "traffic.flows.0.name", "a": "x", "b": "y"}])"));
  EXPECT_EQ(found["metrics"]["flows.x.latency.mean"]["a"], found["metrics"]["latency.mean"]["a"]);
  EXPECT_EQ(found["metrics"]["flows.x.latency.mean"]["finding"], "not compared: b lacks it");
  EXPECT_EQ(found["metrics"]["flows.y.latency.mean"]["finding"], "not compared: a lacks it");
}

TEST_F(Compare, TheStepModelIsComparedInSteps) {
  const Json found = compare("topology: {shape: [9]}", "--steps --seeds 2" + kLonePacket);
  EXPECT_EQ(found["metrics"]["steps"]["difference"], 8 - 4);
  EXPECT_EQ(found["verdict"]["outcome"], "worse");
}

TEST_F(Compare, AnInterruptKeepsTheWholePairs) {
  const ProgramRun stopped = folder.run(
      "flitwave compare a.yaml a.yaml --json c.json --seeds 10000 &\n"
      "until test -e .c.json.$!.part || ! kill -0 $!; do sleep 0.01; done; sleep 0.3; kill -TERM $!; wait "
      "$!");
  EXPECT_EQ(stopped.exit_code, 130);
  const Json found = folder.json("c.json");
  EXPECT_THAT(stopped.out, HasSubstr(fmt::format("interrupted after {} of its", found["seeds"].size())));
  for (const Json& design : found["designs"]) {
    EXPECT_EQ(design["runs"].size(), found["seeds"].size());
    for (const Json& run : design["runs"]) EXPECT_NE(run["status"], "crashed");
  }
}

TEST_F(Compare, BadInputIsRefusedAndNothingIsWritten) {
  folder.write("cube.yaml", "topology: {kind: hypercube, dimensions: 2}");
  folder.write("steps.yaml", "{extends: cube.yaml, steps: {}, traffic: {pattern: transpose}}");
  const std::set<std::string> before = folder.names();
  for (const auto& [arguments, message] :
       {std::pair{"a.yaml", "takes two scenarios, found 1"},
        {"a.yaml gone.yaml", "cannot read gone.yaml"},
        {"a.yaml a.yaml --seeds 1", "--seeds"},
        {"a.yaml steps.yaml", "steps.yaml is a step scenario and a.yaml is not"},
        {"a.yaml cube.yaml --set topology.shape=[2]", "cube.yaml: --set topology.shape"},
        {"a.yaml cube.yaml --report cube.yaml", "it is also the scenario"}}) {
    ran = folder.run(fmt::format("flitwave compare {} --json c.json", arguments));
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_THAT(ran.err, HasSubstr(message));
    EXPECT_EQ(folder.names(), before);
  }
}

}  // namespace
}  // namespace flitwave::compare_test
