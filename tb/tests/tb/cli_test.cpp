// The program as a user meets it: arguments, exit codes, streams, files and signals.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/xattr.h>

#include "flitwave/tb/io/text.hpp"
#include "support/program.hpp"
#include "support/simulate.hpp"

namespace flitwave::cli_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kScenario = R"(topology: {kind: hyperx, shape: [3, 2]}
routing: {algorithm: ugal}
run: {warmup: 100, measure: 3000}
)";

class Program : public testing::Test {
 protected:
  Program() { folder.write("s.yaml", kScenario); }

  ProgramRun run(const std::string& options) const { return folder.run("flitwave run s.yaml " + options); }

  void expect_refused(const std::string& command, const std::string& words) const {
    const ProgramRun refused = folder.run(command);
    EXPECT_EQ(refused.exit_code, 2) << command;
    EXPECT_EQ(refused.out, "") << command;
    EXPECT_THAT(refused.err, AllOf(StartsWith("flitwave: "), HasSubstr(words))) << command;
  }

  Folder folder;
};

TEST_F(Program, PrintsASummaryAndWritesFilesThatAgreeWithIt) {
  const ProgramRun ran = run("--json r.json --packets p.csv");
  ASSERT_EQ(ran.exit_code, 0);
  EXPECT_EQ(ran.err, "");
  const Json results = folder.json("r.json");
  EXPECT_THAT(ran.out, AllOf(HasSubstr("3x2 HyperX"), HasSubstr(results["fingerprint"].get<std::string>()),
                             HasSubstr(fmt::format("mean {:.2f}", figure(results, "latency.mean")))));
  EXPECT_THAT(folder.read("p.csv"), StartsWith("id,from,to,flits,at,injected,delivered,hops,path\n"));
  EXPECT_EQ(results["packets"]["delivered"], parse_packets(folder.read("p.csv")).size());
  EXPECT_THAT(folder.names(), ElementsAre("p.csv", "r.json", "s.yaml"));
}

TEST_F(Program, SummarisesEachKindOfTraffic) {
  for (const auto& [traffic, words] : {std::pair{"{load: 0}", "no sample"},
                                       {"{load: 1, packet_flits: 1}", "saturated"},
                                       {"{packets: [{from: 0, to: 1}]}", "Makespan    18 cycles"},
                                       {"{packets_per_terminal: 2, reply: {}}", "Round trip"},
                                       {"{flows: [{name: \"{bulk}\", reply: {}}, {}]}", "Flow {bulk}"}}) {
    const ProgramRun ran =
        run(fmt::format("--set router.vcs=4 --set router.buffer_flits=2 --set 'traffic={}'", traffic));
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr(words));
    EXPECT_THAT(ran.err, StartsWith("flitwave: warning: buffers of 2 flits"));
  }
}

TEST_F(Program, GivesTheSameBytesForTheSameSeedWhateverElseItWrites) {
  const std::string first = run("--json -").out;
  folder.write("other folder/é.yaml", kScenario);
  ASSERT_EQ(folder.run("flitwave run 'other folder/é.yaml' --packets /dev/null --json r.json").exit_code, 0);
  EXPECT_EQ(folder.read("r.json"), first);
  EXPECT_NE(Json::parse(run("--json - --set run.seed=2").out)["fingerprint"],
            Json::parse(first)["fingerprint"]);
}

TEST_F(Program, KeepsStandardOutputForTheFileThatIsSentThere) {
  for (const std::string name : {"-", "/dev/stdout"}) {
    const ProgramRun ran = run("--json " + name);
    EXPECT_TRUE(Json::accept(ran.out)) << name;
    EXPECT_THAT(ran.err, HasSubstr("Latency"));
    EXPECT_FALSE(parse_packets(run("--packets " + name).out).empty());
    expect_refused("flitwave run s.yaml --json - --packets " + name, "another output");
  }
}

TEST_F(Program, WritesToPipesAndThroughLinks) {
  const ProgramRun piped = run("--json >(cat >r.json) --packets >(cat >/dev/null) && wait");
  EXPECT_EQ(piped.exit_code, 0) << piped.err;
  folder.write("kept.json", "old");
  EXPECT_EQ(folder.run("ln -s kept.json link && flitwave run s.yaml --json link && test -L link").exit_code,
            0);
  EXPECT_EQ(folder.json("kept.json")["status"], "ok");
}

TEST_F(Program, ExitsByTheOutcomeAndStillWritesTheResults) {
  const std::string deadlock =
      "--set 'topology={kind: torus, shape: [6]}' --set 'routing={allow_deadlock: true}' --set router.vcs=1"
      " --set 'traffic={pattern: tornado, packets_per_terminal: 1, packet_flits: 64}'";
  for (const auto& [options, code, words] : std::vector<std::tuple<std::string, int, std::string>>{
           {"--set expect.status=ok", 0, "1 of 1 held"},
           {"--set 'expect.latency.min={max: 2}'", 1,
            "Expectation failed: latency.min is 10, expected at most 2"},
           {deadlock, 3, "Each of these waits for the next"},
           {deadlock + " --set expect.status=deadlock", 0, "1 of 1 held"}}) {
    const ProgramRun ran = run(options + " --json -");
    EXPECT_EQ(ran.exit_code, code) << options;
    EXPECT_THAT(ran.err, HasSubstr(words));
    EXPECT_TRUE(Json::accept(ran.out));
  }
}

TEST_F(Program, RefusesBadUsageAndBadScenariosWithoutTouchingAFile) {
  folder.write("bad.yaml", "\ntopolgy: {}");
  folder.write("r.json", "old");
  expect_refused("flitwave run bad.yaml --json r.json",
                 "bad.yaml:2:1: unknown key 'topolgy'; did you mean 'topology'?");
  expect_refused("flitwave run gone.yaml", "cannot read gone.yaml: No such file");
  expect_refused("flitwave run .", "Is a directory");
  expect_refused("flitwave run", "scenario is required");
  expect_refused("flitwave walk", "walk");
  expect_refused("flitwave run s.yaml --jsn r.json", "--jsn");
  expect_refused("flitwave run s.yaml --json", "--json");
  expect_refused("flitwave run s.yaml --set", "--set");
  expect_refused("flitwave run s.yaml --json --packets", "found the option --packets");
  EXPECT_EQ(folder.read("r.json"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("bad.yaml", "r.json", "s.yaml"));
}

TEST_F(Program, RefusesBeforeTheRunAnOutputThatIsAnInputOrCannotBeMade) {
  folder.write("top.yaml", "extends: s.yaml\nrun: {measure: 1e12}");
  expect_refused("flitwave run top.yaml --json ./top.yaml", "it is also the scenario");
  expect_refused("flitwave run top.yaml --json s.yaml", "a file that the scenario extends");
  expect_refused("ln -s s.yaml link && flitwave run top.yaml --packets link",
                 "a file that the scenario extends");
  expect_refused("flitwave run top.yaml --json out --packets ./out", "another output");
  expect_refused("flitwave run top.yaml --json out --packets gone/p.csv",
                 "cannot write gone/p.csv: No such file");
  expect_refused("flitwave run top.yaml --json .", "Is a directory");
  expect_refused("flitwave run top.yaml --json ''", "cannot write");
  EXPECT_EQ(folder.read("s.yaml"), kScenario);
  EXPECT_THAT(folder.names(), ElementsAre("link", "s.yaml", "top.yaml"));
}

TEST_F(Program, ReportsAFailedWriteAndLeavesEarlierFilesWhole) {
  folder.write("old", "old");
  expect_refused("flitwave run s.yaml >/dev/full", "cannot write standard output");
  expect_refused("ulimit -f 1; flitwave run s.yaml --json old >/dev/null",
                 "cannot write old: File too large");
  expect_refused("set -o pipefail; flitwave run s.yaml --set run.measure=1e12 --packets - | true",
                 "Broken pipe");
  EXPECT_EQ(folder.read("old"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("old", "s.yaml"));
}

TEST_F(Program, LosesNoOutputToAnotherThatFails) {
  ASSERT_EQ(run("--json whole.json --packets whole.csv >summary").exit_code, 0);
  folder.run("ln -s /dev/full full.vcd; mkdir bin; echo '#!/bin/false' >bin/vcd2fst; chmod +x bin/*");
  for (const auto& [command, kept] : std::vector<std::pair<std::string, std::string>>{
           {"$run --json out --packets /dev/full", "whole.json"},
           {"$run --json /dev/full --packets out", "whole.csv"},
           {"$run --packets /dev/full >out", "summary"},
           {"$run --json out --packets - | true", "whole.json"},
           {"$run --json out --waves full.vcd", "whole.json"},
           {"PATH=bin:$PATH $run --json out --waves w.fst", "whole.json"},
           {"ulimit -f 8; $run --json out --packets big.csv", "whole.json"},
           {"$run --json out >/dev/full", "whole.json"}}) {
    const ProgramRun ran = folder.run("set -o pipefail; rm -f out; run='flitwave run s.yaml'; " + command);
    EXPECT_EQ(ran.exit_code, 2) << command;
    EXPECT_THAT(ran.err, HasSubstr("flitwave: cannot write")) << command;
    EXPECT_THAT(ran.out, testing::Not(HasSubstr("gtkwave"))) << command;
    EXPECT_EQ(folder.read("out"), folder.read(kept)) << command;
  }
  EXPECT_THAT(folder.names(),
              ElementsAre("bin", "full.vcd", "out", "s.yaml", "summary", "whole.csv", "whole.json"));
}

TEST_F(Program, LosesNoOutputInAnyCommand) {
  for (const char* command :
       {"flitwave explain s.yaml --packet slowest --json out --waves full.vcd",
        "flitwave analyze s.yaml --json /dev/full >out", "flitwave regress s.yaml --junit out >/dev/full",
        "flitwave regress s.yaml --junit /dev/full | grep '1 passed' >out",
        "flitwave run s.yaml --packets /dev/full --report out"}) {
    const ProgramRun ran =
        folder.run(fmt::format("set -o pipefail; ln -sf /dev/full full.vcd; : >out; {}", command));
    EXPECT_EQ(ran.exit_code, 2) << command;
    EXPECT_THAT(ran.err, HasSubstr("No space left")) << command;
    EXPECT_NE(folder.read("out"), "") << command;
  }
}

TEST_F(Program, RemovesThePartFilesOfKilledRunsAndNoOthers) {
  if (setxattr(folder.path().c_str(), "user.test", "", 0, 0) != 0)
    GTEST_SKIP() << "this test needs a temporary folder with extended attributes";
  const ProgramRun ran = folder.run(R"sh(set -e
    start() {
      flitwave run s.yaml --set run.measure=1e12 --json $1.json --packets $1.csv >/dev/null &
      while kill -0 $! && ! test -s .$1.csv.$!.part; do sleep 0.01; done
    }
    start live; live=$!; trap "kill $live" EXIT
    start killed; killed=$!; kill -KILL $killed; wait $killed || true
    touch .notes.$killed.part .live.json.$killed.part .live.json.$$.part
    flitwave run s.yaml --json live.json >/dev/null
    rm .notes.$killed.part .live.json.$$.part  # another program's, and one whose writer may be alive
    trap - EXIT; kill $live; wait $live || test $? = 130)sh");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_LT(getxattr((folder.path() / "live.json").c_str(), "user.flitwave.host", nullptr, 0), 0);
  EXPECT_EQ(folder.json("live.json")["status"], "interrupted");
  EXPECT_THAT(folder.names(), ElementsAre("live.csv", "live.json", "s.yaml"));
}

TEST_F(Program, FinishesItsFilesWhenASignalStopsIt) {
  for (const char* signal : {"INT", "TERM", "HUP"}) {
    const ProgramRun ran = folder.run(
        fmt::format("env --default-signal flitwave run s.yaml --set run.measure=1e12 --set expect.cycles=1 "
                    "--json r.json --packets p.csv &\n"
                    "while kill -0 $! && ! test -s .p.csv.$!.part; do sleep 0.01; done; kill -{} $!; wait $!",
                    signal));
    ASSERT_EQ(ran.exit_code, 130) << signal << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("the results so far"));
    const Json results = folder.json("r.json");
    EXPECT_EQ(results["status"], "interrupted");
    EXPECT_EQ(results["packets"]["delivered"], parse_packets(folder.read("p.csv")).size());
    EXPECT_THAT(folder.names(), ElementsAre("p.csv", "r.json", "s.yaml"));
  }
}

TEST_F(Program, AnalyzeGivesBoundsThatARunRepeatsAndARouteTable) {
  const Json analysis = Json::parse(folder.run("flitwave analyze s.yaml --routes 4 --json -").out);
  const Json results = Json::parse(run("--json -").out);
  EXPECT_EQ(analysis["routers"], 3 * 2);
  EXPECT_EQ(analysis["scenario"], results["scenario"]);
  EXPECT_EQ(analysis["zero_load_latency"], results["bounds"]["zero_load_latency"]);
  EXPECT_EQ(analysis["ideal_throughput"], results["bounds"]["ideal_throughput"]);
  EXPECT_TRUE(analysis.contains("routes"));
  expect_refused("flitwave analyze s.yaml --routes 6", "from 0 to 5");
}

TEST_F(Program, AnalyzeProvesEveryShippedScenarioFreeOfDeadlockUnlessItAllowsIt) {
  int unsafe = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("scenarios"))) {
    if (entry.path().extension() != ".yaml") continue;
    const Json analysis =
        Json::parse(folder.run("flitwave analyze --json - " + shell_word(entry.path().string())).out);
    const bool allowed = analysis["scenario"]["routing"]["allow_deadlock"];
    EXPECT_EQ(analysis["deadlock_free"], !allowed) << entry.path();
    unsafe += allowed ? 1 : 0;
  }
  EXPECT_GT(unsafe, 0);
}

TEST_F(Program, JudgesAnExpectationOfOneLinkAndWritesTheTableOnce) {
  folder.write("s.yaml", "{topology: {kind: mesh, shape: [2]}, expect: {links.to.0: 1, links.to.1: 0}}");
  const ProgramRun ran = folder.run("flitwave run s.yaml --json -");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(ran.out, json_text(Json::parse(ran.out)));
  EXPECT_EQ(folder.run("flitwave run s.yaml --set 'expect={links.to.0: 0}'").exit_code, 1);
}

TEST_F(Program, ExplainsItself) {
  const ProgramRun help = folder.run("flitwave run --help");
  EXPECT_EQ(help.exit_code, 0);
  EXPECT_THAT(help.out, AllOf(HasSubstr("--set KEY=VALUE"), HasSubstr("--packets"), HasSubstr("Example"),
                              HasSubstr("Exit codes")));
  expect_refused("flitwave analyse s.yaml", "did you mean 'analyze'?");
  const ProgramRun bare = folder.run("flitwave");
  EXPECT_EQ(bare.exit_code, 2);
  EXPECT_EQ(bare.err, folder.run("flitwave --help").out);
  EXPECT_EQ(folder.run("flitwave --version").out,
            fmt::format("flitwave {}\n", Json::parse(run("--json -").out)["version"].get<std::string>()));
}

TEST_F(Program, GivesUpAPipeThatNobodyReadsWhenASignalStopsIt) {
  const auto stopped = [&](const std::string& command) {
    return folder.run(command +
                      " &\nwhile kill -0 $! && ! test -e .r.json.$!.part; do sleep 0.01; done\n"
                      "kill -TERM $!; wait $!");
  };
  ASSERT_EQ(folder.run("mkfifo pipe").exit_code, 0);
  const ProgramRun unopened = stopped("flitwave run s.yaml --json r.json --packets pipe");
  EXPECT_EQ(unopened.exit_code, 130);
  EXPECT_THAT(unopened.err, HasSubstr("waiting for something to read pipe"));
  EXPECT_THAT(folder.names(), ElementsAre("pipe", "s.yaml"));

  const ProgramRun full = stopped(
      "exec 3<>pipe; dd if=/dev/zero of=pipe oflag=nonblock\n"
      "flitwave run s.yaml --set run.measure=1e12 --json r.json --packets pipe");
  EXPECT_EQ(full.exit_code, 130);
  EXPECT_THAT(full.err, HasSubstr("pipe is cut short"));
  EXPECT_EQ(folder.json("r.json")["status"], "interrupted");
}

TEST_F(Program, ExitsAsInterruptedWhileAReportIsPreparedOrDrawn) {
  // It stands in for Python, whose first job, with three arguments, is to look for matplotlib.
  const auto stopped = [&](const std::string& python, const std::string& command) {
    folder.write("python", "#!/bin/bash\n" + python);
    const ProgramRun ran = folder.run("chmod +x python; FLITWAVE_PYTHON=./python flitwave " + command);
    EXPECT_EQ(ran.exit_code, 130) << python << '\n' << command;
    EXPECT_THAT(ran.err, testing::EndsWith("flitwave: interrupted before the report was drawn\n"));
  };
  folder.write("r.html", "old");
  for (const std::string stop : {"kill -INT $PPID; exit 130", "kill -TERM $PPID; exec sleep infinity"}) {
    stopped(stop, "run s.yaml --report r.html");
    stopped("(($# == 3)) && exit; " + stop, "run s.yaml --json r.json --report r.html");
    stopped("(($# == 3)) && exit; " + stop, "sweep s.yaml --out out");
  }
  EXPECT_EQ(folder.read("r.html"), "old");
  EXPECT_EQ(folder.json("r.json")["status"], "ok");
  EXPECT_EQ(folder.json("out/sweep.json")["points"][0]["status"], "ok");
}

TEST_F(Program, HearsOfAChildsFailureWhateverSignalsItInherits) {
  expect_refused("FLITWAVE_PYTHON=/bin/false env --ignore-signal=CHLD flitwave run s.yaml --report r.html",
                 "a report needs matplotlib");
}

TEST_F(Program, ExitsAsInterruptedWhileItIsStillReading) {
  EXPECT_EQ(folder.run("mkfifo in; flitwave analyze in & exec 3>in; kill -TERM $!; wait $!").exit_code, 130);
}

TEST_F(Program, OpensANamedPipeOnce) {
  const ProgramRun ran =
      folder.run("mkfifo pipe; cat pipe >r.json & timeout 60 flitwave analyze s.yaml --json pipe && wait");
  ASSERT_EQ(ran.exit_code, 0);
  EXPECT_EQ(folder.json("r.json")["routers"], 3 * 2);
}

TEST_F(Program, KnowsStandardOutputByEachNameAndWhenItIsClosed) {
  for (const std::string name : {"/dev/stdout", "/dev//fd/1", "/proc/self/fd/1"})
    EXPECT_TRUE(Json::accept(run("--json " + name).out)) << name;
  EXPECT_THAT(folder.run("flitwave regress s.yaml --junit /dev/stdout").out, StartsWith("<?xml"));
  EXPECT_THAT(run("--json r.json --packets - >&-").err, HasSubstr("cannot write standard output"));
  expect_refused("flitwave --help >/dev/full", "cannot write standard output");
  EXPECT_EQ(folder.json("r.json")["status"], "ok");
}

}  // namespace
}  // namespace flitwave::cli_test
