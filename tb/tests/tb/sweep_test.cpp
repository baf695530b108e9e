// `flitwave sweep`: its axes, its tables, its folder, and what a rerun redoes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/sweep/axis.hpp"
#include "flitwave/tb/sweep/tables.hpp"
#include "tb/sweep_fixture.hpp"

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
  EXPECT_THAT(values_of("k=50Gb/s:150Gb/s:50Gb/s"), ElementsAre("50Gb/s", "100Gb/s", "150Gb/s"));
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
                           "k=4:1:1", "k=1ns:4us:1ns", "k=0:1:1e-12", "k=0:1e300:1", "expect.status=ok"}) {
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

}  // namespace
}  // namespace flitwave::sweep_test
