// `flitwave regress`: its process pool, its edits of scenario text, and the command as a user runs it.
#include <array>
#include <csignal>
#include <map>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/regress/job.hpp"
#include "support/program.hpp"

namespace flitwave::regress_test {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::StartsWith;
using End = JobResult::End;

std::vector<JobResult> run_all(const std::vector<std::function<std::string()>>& work, unsigned workers) {
  std::vector<JobResult> results(work.size(), {.text = "never reported"});
  run_in_processes({.count = work.size(),
                    .run = [&](std::size_t index) { return work[index](); },
                    .ended = [&](std::size_t index, const JobResult& result) { results[index] = result; }},
                   workers);
  return results;
}

std::string hang() {
  for (;;) pause();
}

TEST(ProcessPool, TellsHowEachJobEnded) {
  const auto longer_than_a_pipe = [] { return std::string(1'000'000, '\0'); };
  const std::vector<JobResult> results =
      run_all({longer_than_a_pipe, [] { return std::to_string(raise(SIGKILL)); },
               []() -> std::string { throw std::logic_error("oops"); }, []() -> std::string { _exit(0); },
               [] { return ""; }, []() -> std::string { throw std::bad_alloc(); }},
              2);
  EXPECT_TRUE(results[0].end == End::returned && results[0].text == longer_than_a_pipe());
  EXPECT_THAT(results[1], FieldsAre(End::died, HasSubstr("signal 9"), testing::_));
  EXPECT_THAT(results[2], FieldsAre(End::died, "internal error: oops", testing::_));
  EXPECT_THAT(results[3], FieldsAre(End::died, HasSubstr("no result"), testing::_));
  EXPECT_THAT(results[4], FieldsAre(End::returned, "", testing::_));
  EXPECT_THAT(results[5], FieldsAre(End::out_of_memory, "out of memory", testing::_));
}

TEST(ProcessPool, OnAStopKeepsWhatReturnsKillsWhatHangsAndStartsNoMore) {
  handle_signals();
  const auto cooperate = [] {
    kill(getppid(), SIGTERM);
    while (!stop_requested()) usleep(1000);
    return "so far";
  };
  const std::vector<JobResult> results = run_all({hang, cooperate, [] { return "too late"; }}, 2);
  EXPECT_EQ(results[0].end, End::stopped);
  EXPECT_THAT(results[1], FieldsAre(End::returned, "so far", testing::_));
  EXPECT_THAT(results[2], FieldsAre(End::stopped, "", 0));
}

TEST(ProcessPool, ChildrenDieWithTheirParent) {
  std::array<int, 2> ends{};  // reads as ended only once every process holding it has gone
  ASSERT_EQ(pipe(ends.data()), 0);
  const auto orphan_itself = [] {
    kill(getppid(), SIGKILL);
    return hang();
  };
  EXPECT_EQ(run_all({[&] { return run_all({orphan_itself}, 1)[0].text; }}, 1)[0].end, End::died);
  close(ends[1]);
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 0);
}

std::string replaced(const std::string& text, char letter, const std::string& by) {
  std::string result;
  for (const char each : text) result += each == letter ? by : std::string(1, each);
  return result;
}

TEST(FingerprintEdit, KeepsEveryOtherByteAndIsIdempotent) {
  const std::map<std::string, std::string> edits{
      {"a: 1\n# end\n", "a: 1\n# end\nexpect:\n  fingerprint: \"0123\"\n"},
      {"a:\n    b: 1", "a:\n    b: 1\nexpect:\n    fingerprint: \"0123\""},
      {"---\n a: 1\n...\n", "---\n a: 1\n expect:\n   fingerprint: \"0123\"\n...\n"},
      {"Expect: # why\n   b: 1 # é\n# c\n   d:\n     e: 2\n\n# next\nf: 3\n",
       "Expect: # why\n   b: 1 # é\n# c\n   d:\n     e: 2\n   fingerprint: \"0123\"\n\n# next\nf: 3\n"},
      {"expect: &x\n  b: {\n    c: 1\n}\n", "expect: &x\n  b: {\n    c: 1\n}\n  fingerprint: \"0123\"\n"},
      {"expect: # none\na: 1\n", "expect: # none\n  fingerprint: \"0123\"\na: 1\n"},
      {"expect: null # none\n", "expect: {fingerprint: \"0123\"} # none\n"},
      {"expect: {}\n", "expect: {fingerprint: \"0123\"}\n"},
      {"expect: { a: {b: 1} } # }\n", "expect: { a: {b: 1}, fingerprint: \"0123\" } # }\n"},
      {"expect: {a: 'it''s }', b: c#d}\n", "expect: {a: 'it''s }', b: c#d, fingerprint: \"0123\"}\n"},
      {"expect: {\n  a: 1 # }\n}\n", "expect: {\n  a: 1, # }\n  fingerprint: \"0123\"\n}\n"},
      {"expect: {\n  a: 1,\n}\n", "expect: {\n  a: 1,\n  fingerprint: \"0123\",\n}\n"},
      {"{a: é, expect: }\n", "{a: é, expect: {fingerprint: \"0123\"} }\n"},
      {R"({"a": "\"}"})", R"({"a": "\"}", "expect": {"fingerprint": "0123"}})"},
      {"expect: {é: 1, fingerprint: old} # old\n", "expect: {é: 1, fingerprint: \"0123\"} # old\n"},
      {"expect:\n  FINGERPRINT:  'old'\n  a: 1\n", "expect:\n  FINGERPRINT:  '0123'\n  a: 1\n"},
  };
  for (const auto& [before, after] : edits) {
    EXPECT_EQ(with_fingerprint(before, "s.yaml", "0123"), after);
    EXPECT_EQ(with_fingerprint(after, "s.yaml", "0123"), after);
    const auto from_windows = [](const std::string& text) { return "\uFEFF" + replaced(text, '\n', "\r\n"); };
    EXPECT_EQ(with_fingerprint(from_windows(before), "s.yaml", "0123"), from_windows(after));
  }
}

TEST(FingerprintEdit, RefusesAnEditThatWouldChangeMore) {
  for (const std::string& text :
       {std::string("a: &x old\nexpect: {fingerprint: *x}\n"), std::string("a: &x {b: 1}\nexpect: *x\n"),
        std::string("\xff\xfe"
                    "a\0:\0 \0b\0\n\0",
                    12)}) {
    EXPECT_THAT([&] { with_fingerprint(text, "s.yaml", "0123"); },
                testing::ThrowsMessage<InputError>(StartsWith("cannot update s.yaml")));
  }
}

const std::string kCube = "topology: {kind: hypercube, dimensions: 2}\n";
const std::string kQuick = kCube + "run: {warmup: 0, measure: 100}\n";
const std::string kUnmet = kQuick + "expect: {latency.mean: {max: 1}}\n";
const std::string kEndless = kCube + "run: {measure: 1000000000}\n";

std::string xpath(const Folder& folder, const std::string& query) {
  const ProgramRun run = folder.run("xmllint --xpath " + shell_word(query) + " junit.xml");
  EXPECT_EQ(run.err, "");
  return std::string(trim(run.out));
}

TEST(Regress, AFailingAMalformedAndACrashingScenarioDoNotStopTheOthers) {
  const Folder folder;
  folder.write("s/a.yaml", kEndless);
  folder.write("s/b.YML", kUnmet);
  folder.write("s/c/d.yaml", "topolgy: {}\n");
  folder.write("s/e.Yaml", kQuick);
  folder.write("s/notes.txt", "not a scenario");
  // The kernel kills the endless scenario when it has used its share of the processor.
  const ProgramRun run = folder.run("ulimit -t 2; flitwave regress s ./s/e.Yaml -j 2 --junit junit.xml");
  EXPECT_EQ(run.exit_code, 3);
  EXPECT_THAT(run.out, ContainsRegex("CRASH.*s/a.yaml.*killed by signal.*FAIL.*s/b.YML.*latency.mean is.*"
                                     "ERROR.*s/c/d.yaml:1:1.*PASS.*s/e.Yaml\n1 passed, 3 failed\n$"));
  EXPECT_EQ(xpath(folder, "concat(//@tests, //@failures, //@errors, count(//failure), count(//error))"),
            "41212");
  EXPECT_EQ(folder.run("flitwave regress s/b.YML s/c").exit_code, 2);
  EXPECT_EQ(folder.run("flitwave regress s/b.YML s/e.Yaml").exit_code, 1);
  EXPECT_EQ(folder.run("flitwave regress s/e.Yaml").exit_code, 0);
}

TEST(Regress, RunningOutOfMemoryIsAnErrorAsItIsForRun) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan cannot start under a limit on address space";
#endif
  const Folder folder;
  // Segments pile up before the slow link, which no estimate foresees.
  folder.write("a.yaml", R"(topology: {kind: mesh, shape: [3], links: [{between: [1, 2], delay: 500}]}
router: {buffer_flits: 8, flit_bytes: 65536}
traffic: {collective: broadcast, algorithm: chain, repeats: 1000000})");
  folder.write("b.yaml", kQuick);
  EXPECT_THAT(folder.run("ulimit -v 100000; flitwave run a.yaml"),
              FieldsAre(2, "", EndsWith("out of memory\n")));
  EXPECT_THAT(folder.run("ulimit -v 100000; flitwave regress ."),
              FieldsAre(2, ContainsRegex("ERROR.*a.yaml\n *out of memory.*1 passed, 1 failed"), ""));
}

TEST(Regress, ADeadlockFailsUnlessItIsExpected) {
  const Folder folder;
  const std::string shipped = source_path("scenarios/torus_deadlock.yaml");
  folder.write("a.yaml", "extends: " + json_line(shipped) + "\nexpect: {status: ok}\n");
  const ProgramRun run = folder.run("flitwave regress a.yaml " + shell_word(shipped));
  EXPECT_EQ(run.exit_code, 3);
  EXPECT_THAT(run.out, ContainsRegex("FAIL.*a.yaml.*[Dd]eadlock.*1 passed, 1 failed"));
}

TEST(Regress, SaturationDoubtAndLossFailUnlessTheyAreExpected) {
  const std::string faulty = kQuick + "faults: {links: [[0, 1]], reroute: false}\n";
  for (const auto& [scenario, surprise, expectation] : std::vector<std::array<std::string, 3>>{
           {kCube + "traffic: {load: 1}\n", "is saturated: the backlog of", "status: saturated"},
           {kCube + "run: {measure: 5}\n", "is unsettled: the window", "status: unsettled"},
           {faulty, "were lost", "packets.lost: {min: 1}"},
           {faulty + "traffic: {flows: [{name: All}]}\n", "were lost", "flows.All.packets.lost: {min: 1}"},
           {kQuick + "faults: {routers: [1]}\n", "were unroutable", "packets.unroutable: {min: 1}"}}) {
    const Folder folder;
    const std::string unexpected = scenario + "expect: {cycles: {min: 1}}\n";
    folder.write("a.yaml", unexpected);
    EXPECT_THAT(folder.run("flitwave regress a.yaml --update"),
                FieldsAre(1, HasSubstr(surprise), testing::_));
    EXPECT_EQ(folder.read("a.yaml"), unexpected);
    EXPECT_EQ(folder.run("flitwave run a.yaml").exit_code, 0);
    folder.write("a.yaml", fmt::format("{}expect: {{{}}}\n", scenario, expectation));
    EXPECT_EQ(folder.run("flitwave regress a.yaml").exit_code, 0) << expectation;
  }
}

TEST(Regress, APassingCaseCarriesItsMetrics) {
  const Folder folder;
  folder.write("a.yaml", kQuick);
  ASSERT_EQ(folder.run("flitwave regress a.yaml --junit junit.xml").exit_code, 0);
  const std::string mean =
      Json::parse(folder.run("flitwave run a.yaml --json -").out)["latency"]["mean"].dump();
  EXPECT_EQ(xpath(folder, "string(//testcase/properties/property[@name='latency.mean']/@value)"), mean);
  EXPECT_THAT(xpath(folder, "string(//testcase/system-out)"), HasSubstr("latency.mean: " + mean));
}

TEST(Regress, AnyFileNameGivesValidXmlAndARerunCommandThatWorks) {
  const Folder folder;
  folder.write("-it's <a> & \"$b\"]]>\x01\xff\uFFFF.yaml", kUnmet);
  const std::string out = folder.run("flitwave regress --junit junit.xml -- *.yaml").out;
  EXPECT_EQ(xpath(folder, "string(//testcase/@name)"), "./-it's <a> & \"$b\"]]>\\x01\uFFFD\uFFFD.yaml");
  const std::string_view label = "rerun: ";
  const ProgramRun rerun = folder.run(split(out.substr(out.find(label) + label.size()), '\n').front());
  EXPECT_EQ(rerun.exit_code, 1) << rerun.err;
  EXPECT_THAT(folder.run("flitwave regress . --junit -").out, StartsWith("<?xml"));
}

TEST(Regress, AnIncompleteBaseIsSkippedButACycleIsNot) {
  const Folder folder;
  folder.write("s/base.yaml", "router: {vcs: 2}\n");
  folder.write("middle.yaml", "extends: s/base.yaml\n");
  folder.write("s/child.yaml", "extends: ../middle.yaml\n" + kQuick);
  folder.write("cycle/a.yaml", "extends: b.yaml\n");
  folder.write("cycle/b.yaml", "extends: a.yaml\n");
  const ProgramRun run = folder.run("ln -s . s/loop; flitwave regress s");
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, EndsWith("1 passed, 0 failed, 1 skipped\n"));
  EXPECT_EQ(folder.run("flitwave regress s/base.yaml").exit_code, 2);
  EXPECT_THAT(folder.run("flitwave regress cycle").out, EndsWith("0 passed, 2 failed\n"));
}

TEST(Regress, RefusesBadUsageBeforeRunningAnything) {
  const Folder folder;
  folder.write("a.yaml", kQuick);
  folder.write("empty/notes.txt", "");
  for (const std::string arguments :
       {"", "a.yaml empty", "a.yaml missing", "a.yaml -j 0", "a.yaml -j -1", "a.yaml --junit no/such.xml",
        ". --junit a.yaml", ". --junit --update"}) {
    EXPECT_THAT(folder.run("flitwave regress " + arguments), FieldsAre(2, "", StartsWith("flitwave: ")))
        << arguments;
  }
  EXPECT_EQ(folder.read("a.yaml"), kQuick);
}

TEST(Regress, UpdateRecordsEachPassingScenarioInItsOwnFile) {
  const Folder folder;
  const std::string base = kQuick + "expect: {fingerprint: stale}\n";
  const std::string child = "extends: base.yaml  # mine\ntraffic: {load: 0.3}\n";
  folder.write("base.yaml", base);
  folder.write("child.yaml", child);
  folder.write("unmet.yaml", kUnmet);
  EXPECT_EQ(folder.run("flitwave regress child.yaml").exit_code, 1);
  EXPECT_EQ(folder.run("flitwave regress child.yaml unmet.yaml --update").exit_code, 1);
  EXPECT_EQ(folder.read("base.yaml"), base);
  EXPECT_EQ(folder.read("unmet.yaml"), kUnmet);

  const Json results = Json::parse(folder.run("flitwave run child.yaml --json -").out);
  EXPECT_EQ(folder.read("child.yaml"),
            child + "expect:\n  fingerprint: " + results["fingerprint"].dump() + "\n");
  const ProgramRun again = folder.run("flitwave regress base.yaml child.yaml --update");
  EXPECT_THAT(again.out, ContainsRegex("base.yaml: recorded.*child.yaml\n2 passed"));
  EXPECT_EQ(folder.run("flitwave regress base.yaml child.yaml").exit_code, 0);
  EXPECT_EQ(folder.names().size(), 3U);
}

TEST(Regress, AnInterruptStillReports) {
  const Folder folder;
  folder.write("a.yaml", kQuick);
  folder.write("b.yaml", kEndless);
  folder.write("c.yaml", kQuick);
  const ProgramRun run = folder.run(
      "flitwave regress . -j 1 --update --junit junit.xml >log & "
      "until grep -qs a.yaml log || ! kill -0 $!; do sleep 0.02; done; kill -TERM $!; wait $!");
  EXPECT_EQ(run.exit_code, 130);
  EXPECT_THAT(folder.read("log"), EndsWith("1 passed, 0 failed, 2 skipped\n"));
  EXPECT_EQ(xpath(folder, "count(//skipped)"), "2");
  EXPECT_EQ(folder.read("b.yaml"), kEndless);
}

}  // namespace
}  // namespace flitwave::regress_test
