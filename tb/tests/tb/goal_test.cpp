#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/job/job_plan.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::goal_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Goal : public testing::Test {
 protected:
  static constexpr const char* kScenario = "{topology: {kind: mesh, shape: [4]}, traffic: {job: j.goal}}";

  Scenario read(const std::string& goal) const {
    folder_.write("j.goal", goal);
    return parse_scenario(kScenario, folder_.path() / "s.yaml");
  }

  /// Each operation, and then each dependency.
  std::vector<std::string> listing(const std::string& goal) const {
    const std::shared_ptr<const JobPlan> plan = read(goal).job;
    std::vector<std::string> lines;
    for (const Operation& each : plan->job.operations())
      lines.push_back(fmt::format("{} cpu {} nic {}: {}", each.rank, each.cpu, each.nic, describe(each)));
    for (const auto& [before, after, on_start] : plan->job.dependencies())
      lines.push_back(fmt::format("{} {} {}", after, on_start ? "irequires" : "requires", before));
    return lines;
  }

  Folder folder_;
};

TEST_F(Goal, ReadsTheWholeGrammarHoweverItIsLaidOut) {
  const std::vector<std::string> clean = listing(R"(num_ranks 2

rank 0 {
calc1: calc 300 cpu 2
cpu: send 1024b to 1 tag 7 cpu 1 nic 3
send 0b to 1
cpu irequires calc1
}

rank 1 {
a: recv 1024b from -1 tag -1
A: recv 0b from 0 nic 1
A requires a
}
)");
  EXPECT_THAT(clean, ElementsAre("0 cpu 2 nic 0: calc of 300 cycles",
                                 "0 cpu 1 nic 3: send of 1,024 bytes to rank 1 with tag 7",
                                 "0 cpu 0 nic 0: send of 0 bytes to rank 1 with tag 0",
                                 "1 cpu 0 nic 0: recv of 1,024 bytes from any rank with any tag",
                                 "1 cpu 0 nic 1: recv of 0 bytes from rank 0 with tag 0", "1 irequires 0",
                                 "4 requires 3"));
  EXPECT_EQ(
      listing(
          "\xef\xbb\xbf// A job\r\n/* of two\r\n * ranks **/ NUM_RANKS 2\r\nRank 0\r\n{\tcpu irequires calc1 "
          "// soon\r"
          "calc1 :CALC 0300 cpu 2\r\n\r\ncpu:send 1024 B to 1 /**/ tag 7 cpu 1 nic 3  \r\nsend 0b to 1 }\n"
          "rank 1{a: recv 1024b from -1 tag 4294967295\nA: recv 0b from 0 nic 1\nA requires a}//"),
      clean);
}

TEST_F(Goal, NamesTheLineAndTheRankOfEachMistake) {
  const std::string open = "num_ranks 2\nrank 0 {}\nrank 1 {\n";
  for (const auto& [goal, words] : std::vector<std::pair<std::string, std::string>>{
           {"", ":1: expected num_ranks"},
           {"# a job\nnum_ranks 1",
            ":1: expected num_ranks, with which a GOAL file starts, found '#'; a comment"},
           {"num_ranks 5", ":1: the job has 5 ranks, and the fabric only 4 terminals"},
           {"num_ranks 1\nrank 1 {}", ":2: expected a rank, a whole number from 0 to 0"},
           {std::string("n\0u\0", 4), "not UTF-8 text"},
           {open + "}", "no operations"},
           {open + "}\nrank 0 {}", ":5: rank 0: it has a block already, on line 2"},
           {open + "calc 5\n", ":5: rank 1: expected the '}' of the block that opens on line 3"},
           {open + "/* calc 5\n}", ":4: rank 1: this comment has no closing"},
           {open + "calc 2.5\n}", ":4: rank 1: expected a time in nanoseconds"},
           {open + "calc 99999999999999999999\n}", ":4: rank 1: expected a time in nanoseconds"},
           {open + "send 8 to 0\n}", ":4: rank 1: expected b after the size"},
           {open + "send 8b from 0\n}", ":4: rank 1: expected to, found 'from'"},
           {open + "send 8b to -1\n}", ":4: rank 1: expected a rank"},
           {open + "recv 8b from 2\n}", ":4: rank 1: expected a rank"},
           {open + "send 8b to 0 cpu 1 tag 2\n}", ":4: rank 1: expected the end of the line; the options"},
           {open + std::string(300, 'x') + ": calc 1\n}", "longer than the limit"},
           {open + "a: calc 1\na: calc 2\n}", ":5: rank 1: the label 'a' is defined already, on line 4"},
           {open + "a: calc 1\na requires b\n}", ":5: rank 1: no operation of this rank has the label 'b'"},
           {open + "a: calc 1\na irequires a\n}", ":4: rank 1: a dependency cycle"},
           {open + "a: calc 1\nb: calc 2\nc: calc 3\na requires b\nb requires c\nc requires b\n}",
            "first:\n  rank 1, line 5: calc of 2 cycles\n  rank 1, line 6: calc of 3 cycles"},
           {"num_ranks 2\nrank 0 {a: recv 1b from 1\nb: send 1b to 1\nb requires a}\n"
            "rank 1 {a: recv 1b from 0\nb: send 1b to 0\nb requires a}",
            "line 2: recv of 1 byte from rank 1 with tag 0\n  rank 1, line 6: send"},
           {"num_ranks 2\nrank 0 {send 1b to 1 tag 1}\nrank 1 {recv 1b from 0 tag 2}",
            ":3: rank 1: no send matches this recv of 1 byte from rank 0 with tag 2; nothing takes rank 0's "
            "send"}}) {
    folder_.write("j.goal", goal);
    EXPECT_THAT(refusal(kScenario, {}, folder_.path() / "s.yaml"), HasSubstr(words)) << goal;
  }
}

TEST_F(Goal, WarnsOfWhatMayBeMissing) {
  EXPECT_THAT(
      read("num_ranks 2\nrank 0 {\nsend 1b to 1\n}").warnings,
      ElementsAre(HasSubstr("rank 1 has no block"), HasSubstr("j.goal:3: rank 0: no recv takes this send")));
}

TEST_F(Goal, ASweepFindsItsFileAndSeesItChange) {
  folder_.write("in/s.yaml", kScenario);
  for (const int nanoseconds : {12000, 34000}) {
    folder_.write("in/j.goal", fmt::format("num_ranks 1\nrank 0 {{ calc {} }}", nanoseconds));
    const ProgramRun run = folder_.run("flitwave sweep in/s.yaml --vary clock=1ns,2ns --out out");
    ASSERT_EQ(run.exit_code, 0) << run.err;
    EXPECT_THAT(folder_.read("out/results.csv"), HasSubstr(fmt::format(",{},", nanoseconds / 2)));
  }
  EXPECT_THAT(folder_.run("flitwave run in/s.yaml --set traffic.job_hash=1").err,
              HasSubstr("not the same job"));
  EXPECT_EQ(folder_.run("flitwave run in/s.yaml --json in/j.goal").exit_code, 2);
  EXPECT_EQ(folder_.run("flitwave regress in --junit in/j.goal").exit_code, 2);
}

}  // namespace
}  // namespace flitwave::goal_test
