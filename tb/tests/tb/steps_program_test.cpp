// The step model as a user meets it: under `steps`, `regress` and `sweep`.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace flitwave::steps_program_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class StepsProgram : public testing::Test {
 protected:
  StepsProgram() {
    folder.write("s.yaml", "topology: {kind: hypercube, dimensions: 6}\ntraffic: {pattern: transpose}\n");
  }

  void expect_run(const std::string& arguments, int exit_code, const std::string& words) const {
    const ProgramRun ran = folder.run("flitwave " + arguments);
    EXPECT_EQ(ran.exit_code, exit_code) << arguments << ran.err;
    EXPECT_THAT(ran.out + ran.err, HasSubstr(words)) << arguments;
  }

  Folder folder;
};

TEST_F(StepsProgram, GivesResultsWhoseScenarioRunsAgainToTheSameBytes) {
  const ProgramRun first = folder.run(
      "flitwave steps s.yaml --json - --set 'routing={algorithm: valiant, barrier: true, random_bits: 9}'");
  EXPECT_THAT(first.err, Not(HasSubstr("warning")));
  folder.write("again.yaml", Json::parse(first.out)["scenario"].dump());
  EXPECT_EQ(folder.run("flitwave steps again.yaml --json -").out, first.out);
}

TEST_F(StepsProgram, JudgesWarnsAndRefuses) {
  const std::string steps = "steps s.yaml --set ";
  const std::string run = "run s.yaml --set run.measure=1 --set run.warmup=0 --set ";
  expect_run(steps + "expect.steps=7", 0, "1 of 1 held");
  expect_run(steps + "expect.packets.delivered=1", 1, "packets.delivered is 64");
  expect_run(steps + "expect.stepz=7", 2, "did you mean 'steps'");
  expect_run(steps + "expect.latency.max=1", 0, "'flitwave run', so it is not applied");
  expect_run(run + "expect.steps=1", 0, "'flitwave steps', so it is not applied");
  expect_run(run + "routing.barrier=true", 0, "routing.barrier is ignored");
  expect_run(run + "routing.random_bits=0", 0, "routing.random_bits is ignored");
  expect_run(run + "steps.ports=single", 0, "steps: is ignored");
  expect_run(steps + "traffic.load=0.5", 0, "each terminal sends one packet");
  expect_run(steps + "'traffic={flows: [{load: 0.1}, {}]}'", 0, "128 of 128");
  expect_run(steps + "router.vcs=1 --set routing.algorithm=valiant", 0, "64 of 64");
  expect_run(steps + "steps.router_limit=1 --set traffic.pattern=bit_complement", 3, "Deadlock");
  expect_run(steps + "steps.queue_limit=0", 2, "steps.queue_limit");
  expect_run(steps + "'traffic.reply={}'", 2, "does not apply to the step model");
  expect_run(steps + "traffic.packets_per_terminal=1e9", 2, "GB");
  expect_run(steps + "'steps={switching: hot_potato, ports: single}'", 2, "does not apply to hot-potato");
  expect_run(steps + "steps.switching=hot_potato --set topology.kind=butterfly", 2, "as many links out");
  expect_run(steps + "steps.switching=hot_potato --set routing.algorithm=valiant", 2, "minimal");
  expect_run(steps +
                 "steps.switching=hot_potato --set topology.dimensions=1 --set traffic.pattern=uniform "
                 "--set 'routing.next_hops=[[0, 1], [0, 1]]'",
             2, "needs routing.algorithm: minimal");
}

TEST_F(StepsProgram, WritesTheResultsSoFarWhenInterrupted) {
  // The staged output appears only once signals are handled.
  const ProgramRun ran = folder.run(
      "mkdir out; flitwave steps s.yaml --json out/r.json --set 'topology={kind: mesh, shape: [4096]}' "
      "--set traffic.packets_per_terminal=20 & "
      "while [ -z \"$(ls -A out)\" ] && kill -0 $!; do sleep 0.01; done; kill -TERM $!; wait $!");
  EXPECT_EQ(ran.exit_code, 130);
  EXPECT_EQ(folder.json("out/r.json")["status"], "interrupted");
}

TEST_F(StepsProgram, RunsUnderRegressAndSweep) {
  folder.write("wrong.yaml", "extends: s.yaml\nexpect: {steps: 8}\n");
  expect_run("regress wrong.yaml", 1, "flitwave steps wrong.yaml");
  folder.write("mixed.yaml", "extends: s.yaml\nsteps: {}\nexpect: {latency.max: 8}\n");
  expect_run("regress mixed.yaml", 2, "unknown result");
  expect_run("sweep wrong.yaml --out a --saturation", 2, "step model");
  expect_run(
      "sweep s.yaml --steps --out a --vary topology.dimensions=4,8 --vary 'steps={},{router_limit: 1}'", 3,
      "full queues");
  const Json points = folder.json("a/sweep.json")["points"];
  EXPECT_EQ(points[0]["steps"], 4);
  EXPECT_EQ(points[2]["steps"], 12);
  EXPECT_THAT(folder.read("a/results.csv"),
              AllOf(HasSubstr("scenario.steps,"), HasSubstr(",steps,max_link_load")));
}

}  // namespace
}  // namespace flitwave::steps_program_test
