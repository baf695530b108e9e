// Waveforms when something goes wrong: in the fabric, on the disk, or at the keyboard.
#include <deque>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/hw/switch/queue_state.hpp"
#include "flitwave/tb/waves/replay.hpp"
#include "tb/waves_reader.hpp"

namespace flitwave::waves_failure_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kRing =
    "{topology: {kind: torus, shape: [8]}, router: {vcs: 1}, routing: {allow_deadlock: true},"
    " traffic: {pattern: tornado, load: 0.8, packet_flits: 16}, run: {warmup: 0, measure: 2000}}";

class FailureWaves : public testing::Test {
 protected:
  FailureWaves() { folder.write("s.yaml", kRing); }

  void expect_wait_cycle_in(const std::string& file) const {
    const Json results = folder.json("r.json");
    const ReadBack dump(folder, file);
    EXPECT_LT(dump.first(), results["deadlock"]["since"]);
    ASSERT_FALSE(results["deadlock"]["cycle"].empty());
    for (const Json& waiter : results["deadlock"]["cycle"]) {
      const std::string vc =
          fmt::format("router_{}.port_{}.vc_0.", waiter["router"].dump(), waiter["port"].dump());
      const Activity stuck = waiter["waits_for"] == "vc" ? Activity::no_vc : Activity::no_credit;
      EXPECT_EQ(dump.at(vc + "state", dump.last()), static_cast<int>(stuck)) << vc;
      EXPECT_EQ(dump.at(vc + "packet", dump.last()), waiter["packet"]) << vc;
      EXPECT_EQ(dump.at(vc + "route", dump.last()), waiter["output"]) << vc;
    }
  }

  /// Runs a safe fabric, with scratch space in this folder too, so that anything left behind shows.
  void expect_refusal(const std::string& before, const std::string& file, const std::string& message) const {
    SCOPED_TRACE(before + file);
    const std::set<std::string> names = folder.names();
    const ProgramRun ran = folder.run(
        fmt::format("{} TMPDIR=$PWD flitwave run s.yaml --set router.vcs=2 --waves {}", before, file));
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_THAT(ran.err, HasSubstr(message));
    EXPECT_EQ(folder.names(), names);
  }

  Folder folder;
};

TEST_F(FailureWaves, OfADeadlockEndWithItsWaitCycleInRunAndInRegress) {
  const ProgramRun ran = folder.run("flitwave run s.yaml --json r.json");
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.out, HasSubstr("gtkwave s.failure.vcd s.failure.gtkw"));
  expect_wait_cycle_in("s.failure.vcd");

  EXPECT_EQ(folder.run("flitwave run s.yaml --waves w.fst").exit_code, 3);
  expect_wait_cycle_in("w.fst");
  expect_wait_cycle_in("w.failure.fst");

  const ProgramRun regressed = folder.run("mkdir ci && flitwave regress s.yaml --junit ci/junit.xml");
  EXPECT_EQ(regressed.exit_code, 3);
  EXPECT_THAT(regressed.out, HasSubstr("gtkwave ci/flitwave-failures/s.yaml.vcd"));
  EXPECT_THAT(folder.read("ci/junit.xml"), HasSubstr("flitwave-failures/s.yaml.vcd"));
  expect_wait_cycle_in("ci/flitwave-failures/s.yaml.vcd");
}

TEST_F(FailureWaves, ThatCannotBeWrittenDoNotHideTheFailure) {
  const ProgramRun ran = folder.run("ln -s /dev/full s.failure.vcd && flitwave run s.yaml --json r.json");
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.out, HasSubstr("no waveform of the failure: cannot write s.failure.vcd: No space"));
  EXPECT_THAT(folder.names(), ElementsAre("r.json", "s.failure.vcd", "s.yaml"));
}

TEST_F(FailureWaves, AreNotWrittenForASafeFabricHoweverSaturated) {
  for (const char* routing : {"minimal", "valiant", "ugal"}) {
    const ProgramRun ran =
        folder.run(fmt::format("flitwave run s.yaml --json - --set traffic.load=1 --set "
                               "'router={{buffer_flits: 2}}' --set 'routing={{algorithm: {}}}'",
                               routing));
    EXPECT_EQ(ran.exit_code, 0) << routing;
    EXPECT_EQ(Json::parse(ran.out)["status"], "saturated") << routing;
  }
  EXPECT_THAT(folder.names(), ElementsAre("s.yaml"));
}

/// Puts a flit of no packet on a link, in every replay.
class StrayFlit final : public Watcher {
 public:
  explicit StrayFlit(Fabric& fabric) : fabric_(fabric) {}
  void cycle_ended(Cycle now) override {
    if (now == 205) fabric_.injection(1).send(Flit{99, 0, 0, FlitKind::single});
  }

 private:
  Fabric& fabric_;
};

TEST_F(FailureWaves, OfAFailedCheckLeadUpToItAtItsRouter) {
  const Scenario scenario = parse_scenario(
      "{topology: {kind: mesh, shape: [3]}, traffic: {packets: [{at: 200, from: 1, to: 2}]}}", "s.yaml");
  Simulation& simulation = Simulation::elaborate(scenario);
  StrayFlit stray(simulation.fabric());
  const Results results = simulation.run(std::array<Watcher*, 1>{&stray});
  ASSERT_EQ(results.status, Status::check_failed);
  EXPECT_THAT(write_failure_waves(folder.path() / "f.vcd", scenario, simulation, results, {&stray}),
              HasSubstr("Waveform of router 1; cycles 200 to 206"));
  EXPECT_EQ(ReadBack(folder, "f.vcd").at("router_1.port_0.in_packet", 202), 0);
  EXPECT_THAT(folder.read("f.gtkw"),
              HasSubstr(fmt::format(" -1 {} -1", results.failed_check.value().cycle * 1000)));  // the marker
  EXPECT_THAT(folder.read("f.gtkw"), HasSubstr("-flit_once: router 1, port 0"));
}

TEST_F(FailureWaves, SayWhenARunOutlastsTheirUnitOfTime) {
  const Scenario scenario = parse_scenario(
      "{clock: 1ms, topology: {kind: mesh, shape: [2]}, traffic: {packets: "
      "[{from: 0, to: 1}, {from: 0, to: 1, at: 1e10}]}}",
      "s.yaml");
  std::deque<OutputFile> files;
  const auto open = [&](const std::filesystem::path& path) -> OutputFile& {
    return files.emplace_back(path);
  };
  WaveDump dump(folder.path() / "w.vcd", open, scenario.scale.clock_picoseconds);
  const WavePlan unaware_of_the_late_packet{.routers = {0}};
  EXPECT_THAT(replay_into(dump, Simulation::elaborate(scenario), unaware_of_the_late_packet),
              HasSubstr("though the run went on to cycle 100000000"));
}

TEST_F(FailureWaves, OpenAfterCtrlCReachesTheWholeProcessGroup) {
  for (const std::string file : {"w.vcd", "w.fst"}) {
    const ProgramRun ran = folder.run(fmt::format(
        "set -m; flitwave run s.yaml --set router.vcs=2 --set run.measure=1e12 --set traffic.load=0.1 "
        "--set waves.routers=[0] --json r.json --packets p.csv --waves {} & "
        "while kill -0 $! && ! test -s .p.csv.$!.part; do sleep 0.01; done; kill -INT -- -$!; wait $!",
        file));
    ASSERT_EQ(ran.exit_code, 130) << ran.err;
    EXPECT_EQ(ReadBack(folder, file).last() + 1, folder.json("r.json")["cycles"]);
  }
}

TEST_F(FailureWaves, AKilledRunLeavesNothingInTheTemporaryFolder) {
  const ProgramRun ran = folder.run(R"sh(set -m; mkdir tmp
    TMPDIR=$PWD/tmp flitwave run s.yaml --set router.vcs=2 --set run.measure=1e12 --waves w.fst &
    until compgen -G 'tmp/*/dump.fst'; do kill -0 $! || exit 1; sleep 0.01; done
    kill -KILL -- -$!
    for try in {1..1000}; do rmdir tmp && exit; sleep 0.01; done; exit 1)sh");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
}

TEST_F(FailureWaves, AFullDiskIsReportedAndLeavesOldFilesAlone) {
  folder.run(
      "ln -s /dev/full full.vcd; ln -s /dev/full full.fst; ln -s /dev/full save.gtkw; ln -s /dev/full "
      "filter.vc_state.txt");
  for (const char* file : {"full.vcd", "full.fst", "save.vcd", "filter.vcd"})
    expect_refusal("", file, "No space left");
  folder.write("old.vcd", "kept");
  expect_refusal("ulimit -f 20;", "old.vcd", "cannot write old.vcd: File too large");
  expect_refusal("ulimit -f 20;", "w.fst", "is that disk full?");
  EXPECT_EQ(folder.read("old.vcd"), "kept");
}

TEST_F(FailureWaves, AMissingOrFailingConverterIsReported) {
  expect_refusal("PATH=${PATH%%:*}", "w.fst", "Install gtkwave, or ask for a .vcd");
  for (const std::string script : {"exit 1", "cat >/dev/null", "cat >/dev/null; echo cut short >\"$4\""}) {
    std::filesystem::permissions(folder.write("bin/vcd2fst", "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
    expect_refusal("PATH=$PWD/bin:$PATH", "w.fst", "vcd2fst did not finish");
  }
}

TEST_F(FailureWaves, ABadNameOrSelectionIsRefusedBeforeTheRun) {
  expect_refusal("", "w.txt", "must end in .vcd or .fst");
  expect_refusal("", "missing/w.vcd", "No such file");
  expect_refusal("", "w.vcd --json w.gtkw", "w.gtkw");
  expect_refusal("", "w.vcd --set waves.routers=[8]", "waves.routers");
  expect_refusal("", "w.vcd --set 'waves={from: 9, to: 8}'", "waves.to");
}

}  // namespace
}  // namespace flitwave::waves_failure_test
