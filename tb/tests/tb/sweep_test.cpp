// `flitwave sweep`: its values, its search, its folder, and the command here and on a Slurm cluster.
#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/sweep/axis.hpp"
#include "flitwave/tb/sweep/search.hpp"
#include "flitwave/tb/sweep/tables.hpp"
#include "support/program.hpp"

namespace flitwave::sweep_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::string> values_of(const std::string& text) { return parse_axes({&text, 1})[0].values; }

TEST(SweepAxis, RangesAreExactAndInclusive) {
  EXPECT_THAT(values_of("k=0.1:0.3:0.1"), ElementsAre("0.1", "0.2", "0.3"));
  EXPECT_THAT(values_of("k=8:1:-3,auto"), ElementsAre("8", "5", "2", "auto"));
  EXPECT_THAT(values_of("k=1e3:2500:1e3"), ElementsAre("1000", "2000"));
  const std::vector<std::string> loads = values_of("k=0.001:1:0.001");
  ASSERT_EQ(loads.size(), 1000);
  for (int at = 0; at < 1000; ++at) EXPECT_EQ(std::stod(loads[at]), (at + 1) / 1000.0);
}

TEST(SweepAxis, CommasInBracketsAndQuotesStay) {
  EXPECT_THAT(values_of(R"(k=[4,4], {a: [1,2], b: "]"},'x,''y',"a\",b:c",it's)"),
              ElementsAre("[4,4]", R"({a: [1,2], b: "]"})", "'x,''y'", R"("a\",b:c")", "it's"));
}

TEST(SweepAxis, RefusesWhatIsMalformedOrTooMany) {
  for (const char* text : {"k", "=1", "k=", "k=1,,2", "k=[1,2", "k=1]", "k='a", "k=\"a\\", "k=1:4", "k=1:4:0",
                           "k=4:1:1", "k=1ns:4ns:1ns", "k=0:1:1e-12", "k=0:1e300:1", "expect.status=ok"}) {
    EXPECT_THAT([&] { values_of(text); }, ThrowsMessage<InputError>(HasSubstr("--vary"))) << text;
  }
  using Texts = std::vector<std::string>;
  EXPECT_THAT(
      [] {
        parse_axes(Texts({"a=1:200:1", "b=1:200:1"}));
      },
      ThrowsMessage<InputError>(HasSubstr("40,000")));
  EXPECT_THAT([] { parse_axes(Texts({"a-b=1", "A_B=2"})); }, ThrowsMessage<InputError>(HasSubstr("twice")));
}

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

TEST(SweepCsv, TextStaysText) {
  const Json row{{"a,b", "=1+1"}, {"c", "say \"x\"\n"}, {"d", -1}, {"e", nullptr}, {"f", "@x"}, {"g", "-x"}};
  EXPECT_EQ(rows_csv(Json::array({row})), "\"a,b\",c,d,e,f,g\r\n'=1+1,\"say \"\"x\"\"\n\",-1,,'@x,'-x\r\n");
}

TEST(SweepSummary, CountsUnsettledPointsInOneLine) {
  const auto row = [](int seed) {
    return Json{{"run.seed", seed}, {"status", "unsettled"}, {"reason", seed}};
  };
  const Json sweep{{"varied", {"run.seed"}}, {"saturation", false}, {"points", {row(1), row(2)}}};
  EXPECT_THAT(sweep_summary(sweep), HasSubstr("\n2 points unsettled: the figures are not to be trusted"));
}

class Sweep : public testing::Test {
 protected:
  Sweep() {
    folder.write("s.yaml",
                 "topology: {kind: mesh, shape: [4]}\nrun: {warmup: 200, measure: 1000}\n"
                 "expect: {latency.mean: {max: 1}}\n");
  }

  /// With no Python, as drawing a report takes longer than these sweeps.
  ProgramRun run(const std::string& script, int exit_code = 0) const {
    ProgramRun result = folder.run("export FLITWAVE_PYTHON=/bin/false\n" + script);
    EXPECT_EQ(result.exit_code, exit_code) << script << '\n' << result.err;
    return result;
  }

  Json points(const std::string& out = "out") const { return folder.json(out + "/sweep.json")["points"]; }

  Json run_alone(const std::string& settings) const {
    return Json::parse(run("flitwave run s.yaml --json - --set expect=none " + settings).out);
  }

  /// Lines of shell that put slurm_mock.py in the place of Slurm's commands.
  static std::string mock_slurm() {
    return fmt::format(
        "mkdir -p bin; for tool in sbatch scontrol scancel; do ln -sf {} bin/$tool; done\n"
        "PATH=$PWD/bin:$PATH\n",
        shell_word(source_path("tb/tests/support/slurm_mock.py").string()));
  }

  Folder folder;
};

TEST_F(Sweep, EachRowIsWhatRunGives) {
  const ProgramRun sweep =
      run("flitwave sweep s.yaml --out out --vary 'topology.shape=[4],[2,2]' --vary run.seed=1:2:1 --json -");
  EXPECT_THAT(sweep.err, HasSubstr("warning: there will be no report"));
  EXPECT_EQ(sweep.out, folder.read("out/sweep.json"));
  ASSERT_EQ(points().size(), 4);
  for (const Json& row : points()) {
    const Json alone =
        run_alone(fmt::format("--set 'topology.shape={}' --set run.seed={}",
                              row["topology.shape"].get<std::string>(), row["run.seed"].get<int>()));
    EXPECT_EQ(row["fingerprint"], alone["fingerprint"]);
    EXPECT_EQ(row["latency.mean"], alone["latency"]["mean"]);
    EXPECT_EQ(row["traffic.load"], 0.1);
  }
  EXPECT_EQ(points()[0]["buffer_bits"],
            Json::parse(run("flitwave analyze s.yaml --json -").out)["buffer_bits"]);
  EXPECT_THAT(run(Json::parse(sweep.out)["command"]).err, HasSubstr("0 to run, 4 already done"));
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

TEST_F(Sweep, EndsInAReportThatIsNeverStale) {
  const std::string sweep =
      "FLITWAVE_PYTHON= flitwave sweep s.yaml --out out --saturation --vary 'router.vcs=2,<b>'";
  EXPECT_THAT(run(sweep).err, HasSubstr("Drew"));
  EXPECT_THAT(folder.read("out/report.html"), HasSubstr("router.vcs=2,&lt;b&gt;"));
  EXPECT_THAT(run(sweep).err, testing::Not(HasSubstr("Drew")));
  EXPECT_THAT(run("rm out/plots/latency.svg; " + sweep).err, HasSubstr("Drew"));

  run("cp out/plots/latency.svg out/plots/mine.svg; flitwave sweep s.yaml --out out");  // which draws nothing
  EXPECT_EQ(run("ls out/plots; test ! -e out/report.html").out, "mine.svg\n");
}

TEST_F(Sweep, FindsItsFilesWhateverBytesTheirPathsHold) {
  const std::string place = "caf\xe9 \"50%\" \\";
  folder.write(place + "/s.yaml", "topology: {kind: mesh, shape: [4]}\ntraffic: {trace: t.csv}");
  folder.write(place + "/t.csv", "at,from,to,flits\n0,0,3,2\n");
  const std::string sweep =
      fmt::format("cd {}; flitwave sweep s.yaml --out out --vary run.seed=1,2", shell_word(place));
  run(sweep);
  EXPECT_EQ(points(place + "/out")[1]["packets.delivered"], 1);
  EXPECT_THAT(run(sweep).err, HasSubstr("0 to run, 2 already done"));
}

TEST_F(Sweep, FailsIfItsTraceChangesMeanwhileAndRefusesAPipedOne) {
  folder.write("t.csv", "at,from,to,flits\n0,0,3,2\n");
  folder.write("python",
               "#!/bin/sh\necho 5,0,1,1 >>t.csv; exit 1");  // it runs between the checks and the points
  const std::string sweep = "flitwave sweep s.yaml --out out --vary run.seed=1,2 --set traffic.trace=";
  EXPECT_THAT(run("chmod +x python; FLITWAVE_PYTHON=./python " + sweep + "t.csv", 2).err,
              HasSubstr("t.csv is not the same trace"));
  EXPECT_EQ(points()[0]["status"], "invalid");
  run(sweep + "t.csv");
  EXPECT_EQ(points()[0]["packets.delivered"], 2);
  for (const std::string& piped : {"cat t.csv | " + sweep + "/dev/stdin", "mkfifo pipe; " + sweep + "pipe"})
    EXPECT_THAT(run(piped, 2).err, HasSubstr("can be read only once"));
}

TEST_F(Sweep, ARerunSeesEditsToEveryFileThatItReads) {
  folder.write("top.yaml", "extends: s.yaml\ntopology: {kind: graph, file: ring.txt}");
  const std::string sweep = "flitwave sweep top.yaml --out out --vary run.seed=1,2";
  run("for r in {0..69}; do echo $r $(((r + 1) % 70)); done >ring.txt; " + sweep);
  EXPECT_THAT(run("rm -r out/.flitwave-inputs; " + sweep).err, HasSubstr("0 to run"));
  EXPECT_THAT(run("echo 0 35 >>ring.txt; " + sweep).err, HasSubstr("2 to run"));
  EXPECT_THAT(run("echo 'traffic: {load: 0.01}' >>s.yaml; " + sweep).err, HasSubstr("2 to run"));
  const Json alone = Json::parse(run("flitwave run top.yaml --json - --set expect=none").out);
  EXPECT_EQ(points()[0]["fingerprint"], alone["fingerprint"]);
}

TEST_F(Sweep, FailedPointsAreRows) {
  run(fmt::format("flitwave sweep {} --out out --vary router.vcs=1,4,=x",
                  shell_word(source_path("scenarios/torus_deadlock.yaml").string())),
      3);
  EXPECT_EQ(points()[0]["status"], "deadlock");
  EXPECT_GT(points()[1]["packets.delivered"], 0);
  EXPECT_THAT(points()[2]["reason"], HasSubstr("--vary router.vcs"));
  EXPECT_THAT(folder.read("out/results.csv"), HasSubstr("\r\n'=x,,invalid,"));
}

TEST_F(Sweep, ACrashIsARowAndIsTriedAgain) {
  const std::string sweep = "flitwave sweep s.yaml --out out --vary run.measure=100,1e12";
  run("ulimit -c 0 -t 2; " + sweep, 3);
  EXPECT_EQ(points()[0]["status"], "ok");
  EXPECT_THAT(points()[1]["reason"], HasSubstr("killed by signal"));
  EXPECT_THAT(run("ulimit -c 0 -t 2; " + sweep, 3).err, HasSubstr("1 to run, 1 already done"));
}

TEST_F(Sweep, RefusesBadSetUpsBeforeMakingAnything) {
  for (const auto& [options, message] : std::map<std::string, std::string>{
           {"--vary router.vc=1,2", "did you mean 'vcs'"},
           {"--vary router.vcs=0,99", "--vary router.vcs"},
           {"--saturation --set traffic.packets_per_terminal=1", "steady traffic"},
           {"--sbatch=--time=1", "--slurm"},
           {"--slurm --sbatch=--array=1", "cannot pass"},
           {"--slurm", "sbatch, which is not on the PATH"}}) {
    EXPECT_THAT(run("PATH=${PATH%%:*} flitwave sweep s.yaml --out out " + options, 2).err,
                HasSubstr(message));
  }
  EXPECT_FALSE(folder.names().contains("out"));
}

TEST_F(Sweep, KeepsOtherPeoplesFiles) {
  folder.write("paper/plots/latency.svg", "mine");
  EXPECT_THAT(run("flitwave sweep s.yaml --out paper", 2).err, HasSubstr("no sweep made its plots"));
  folder.write("out/results.csv", "mine");
  EXPECT_THAT(run("flitwave sweep s.yaml --out out", 2).err, HasSubstr("no sweep made its results.csv"));
  run("mv out/results.csv out/notes.csv && flitwave sweep s.yaml --out out");
  EXPECT_EQ(folder.read("out/notes.csv"), "mine");
  folder.write("out/.flitwave-sweep", "format: 2\n");
  EXPECT_THAT(run("flitwave sweep s.yaml --out out", 2).err, HasSubstr("not of format 1"));
}

TEST_F(Sweep, AFailedWriteLeavesTheEarlierTableAndReport) {
  const std::string sweep = "flitwave sweep s.yaml --out out --vary run.seed=";
  run(sweep + "1 && " + sweep + "2 && echo old >out/report.html");  // so no later point needs storing
  const std::string earlier = "ls -A out; cat out/{results.csv,sweep.json,report.html}";
  const std::string before = run(earlier).out;
  const auto room_for_the_table = (folder.read("out/results.csv").size() + 1023) / 1024;
  for (const auto& [command, message] : std::map<std::string, std::string>{
           {fmt::format("ulimit -f {}; {}1", room_for_the_table, sweep), "sweep.json: File too large"},
           {sweep + "1 --json out/report.html", "also another output"}}) {
    EXPECT_THAT(run(command, 2).err, HasSubstr(message));
    EXPECT_EQ(run(earlier).out, before) << command;
  }
  EXPECT_THAT(run(sweep + "1 --json /dev/full", 2).err, HasSubstr("No space left"));
  EXPECT_EQ(points()[0]["run.seed"], 1) << "a failed copy must not lose the table";
}

TEST_F(Sweep, RedoesOnlyWhatIsMissingStaleOrDamaged) {
  const std::string sweep = "flitwave sweep s.yaml --out out --vary run.seed=1:5:1";
  run(sweep);
  const std::string whole = folder.read("out/results.csv");
  EXPECT_THAT(
      run("set -- out/points/*; rm $1; truncate -s 99 $2; sed -i 's/\"cycles\": /&9/' $3; " + sweep).err,
      HasSubstr("3 to run, 2 already done"));
  EXPECT_EQ(folder.read("out/results.csv"), whole);
  EXPECT_THAT(run("echo 'router: {vcs: 4} # the default' >>s.yaml; " + sweep).err, HasSubstr("0 to run"));
  EXPECT_THAT(run("echo 'traffic: {load: 0.2}' >>s.yaml; " + sweep).err, HasSubstr("5 to run"));
  EXPECT_THAT(run("cp $(command -v flitwave) .; ./" + sweep).err, HasSubstr("0 to run"));
  EXPECT_THAT(run("echo >>flitwave; ./" + sweep).err, HasSubstr("5 to run")) << "another build";
}

TEST_F(Sweep, ResultsDoNotDependOnWorkersKillsOrRivals) {
  run(R"sh(set -e
    sweep='flitwave sweep s.yaml --saturation --vary run.seed=1:4:1'
    $sweep --out one -j 1
    $sweep --out two -j 2 & $sweep --out two -j 2; wait $!
    $sweep --out killed -j 1 &
    until compgen -G 'killed/points/*.json' || ! kill -0 $!; do sleep 0.01; done
    kill -KILL $! || true
    $sweep --out killed)sh");
  EXPECT_EQ(folder.read("two/results.csv"), folder.read("one/results.csv"));
  EXPECT_EQ(folder.read("killed/results.csv"), folder.read("one/results.csv"));
  EXPECT_EQ(run("ls -A killed").out, run("ls -A one").out);
}

TEST_F(Sweep, AnInterruptWritesTheResultsSoFar) {
  run(R"sh(flitwave sweep s.yaml --out out -j 1 --vary run.measure=100,1e12,200 &
    until compgen -G 'out/points/*.json' || ! kill -0 $!; do sleep 0.01; done
    kill -INT $!; wait $!)sh",
      130);
  EXPECT_EQ(points()[0]["status"], "ok");
  EXPECT_EQ(points()[1]["status"], "interrupted");
  EXPECT_EQ(points()[2]["status"], "interrupted");
}

TEST_F(Sweep, SlurmIsFedWithinItsLimitOnSubmittedJobs) {
  const std::string sweep = "flitwave sweep s.yaml --vary run.seed=1:11:1 --out ";
  run(sweep + "here");
  EXPECT_THAT(run(mock_slurm() + "MAX_SUBMIT_JOBS=4 " + sweep + "out --slurm").err,
              testing::Not(HasSubstr("error")));
  EXPECT_EQ(folder.read("out/results.csv"), folder.read("here/results.csv"));
  EXPECT_EQ(run("awk -F- '{jobs += $2 + 1} END {print jobs}' arrays").out, "11\n");
}

TEST_F(Sweep, SlurmResultsThatShowLateAreNotCrashes) {
  run(mock_slurm() +
      R"sh(HIDE_POINTS=1 flitwave sweep s.yaml --out out --vary run.seed=1,2 --slurm -j 5 2>log &
    until grep -q 'Waiting for the results' log && test -z "$(ls queue)" || ! kill -0 $!; do sleep 0.05; done
    mv hidden/points/* out/points; wait $!)sh");
  EXPECT_EQ(points()[1]["status"], "ok");
  EXPECT_EQ(folder.read("arrays"), "0-1%5\n");
}

TEST_F(Sweep, SlurmGivesTheSameResultsAndCancelsOnInterrupt) {
  folder.write("script", R"sh(set -ex
    sweep='flitwave sweep s.yaml --saturation --vary run.seed=1,2 --vary traffic.load=0.125,0.215,1'
    out="=a %j <b> \"c\" 'd' \$HOME"
    $sweep --out here
    $sweep --out "$out" --slurm '--sbatch=--job-name=my "sweep"'
    cmp here/results.csv "$out/results.csv"
    test "$(squeue --noheader --array --states=all --name='my "sweep"' | wc -l)" = 8
    test "$(find "$out/slurm" -name '*.log' | wc -l)" = 8

    flitwave sweep s.yaml --out 'back\slash%j' --slurm
    test -f 'back\slash%j/slurm/1/jobs.log'
    flitwave sweep s.yaml --out refused --slurm --sbatch=--partition=none || refused=$?
    test "$refused" = 2

    flitwave sweep s.yaml --out throttled --slurm -j 1 --set run.measure=1e12 --vary run.seed=1:4:1 &
    until squeue --noheader --format=%r | grep -q JobArrayTaskLimit; do kill -0 $!; sleep 0.1; done
    test "$(squeue --noheader --array --states=running --name=flitwave | wc -l)" = 1
    kill -INT $!
    wait $! || true
    while test -n "$(squeue --noheader)"; do sleep 0.1; done

    flitwave sweep s.yaml --out out --slurm --set run.measure=1e12 --vary run.seed=1:7:1 &
    until test "$(squeue --noheader --array --name=flitwave | wc -l)" = 7; do kill -0 $!; sleep 0.1; done
    kill -INT $!
    wait $! || interrupted=$?
    test "$interrupted" = 130
    test -z "$(squeue --noheader --states=pending,running)")sh");
  const ProgramRun result =
      folder.run(fmt::format("FLITWAVE_PYTHON=/bin/false {} bash script",
                             shell_word(source_path("tb/tests/support/slurm_cluster.sh").string())));
  if (result.exit_code == 77) GTEST_SKIP() << "this test needs root, slurmctld, slurmd and slurm-client";
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(points()[6]["status"], "interrupted");
}

}  // namespace
}  // namespace flitwave::sweep_test
