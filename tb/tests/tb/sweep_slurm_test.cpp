// `sweep --slurm`, on a mock of Slurm and on a real cluster on loopback.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tb/sweep_fixture.hpp"

namespace flitwave::sweep_test {
namespace {

using testing::HasSubstr;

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
  if (result.exit_code == 77) GTEST_SKIP() << "this test needs root";
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(points()[6]["status"], "interrupted");
}

}  // namespace
}  // namespace flitwave::sweep_test
