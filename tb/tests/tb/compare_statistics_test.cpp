// The intervals and verdicts of `flitwave compare`, on runs that are made up here.
#include <cmath>
#include <numbers>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/compare/verdict.hpp"
#include "flitwave/tb/stats/students_t.hpp"

namespace flitwave::compare_statistics_test {
namespace {

using compare::Metric;
using compare::Trial;
using testing::Contains;
using testing::HasSubstr;

/// Each run is `ok` and unlike any other, but for what `figures` gives for its side and seed.
Trial trial_of(std::size_t seeds, const std::function<Json(int side, int seed)>& figures) {
  Trial trial{.sides = {{{"a"}, {"b"}}}, .seeds_wanted = seeds};
  for (int seed = 0; seed < static_cast<int>(seeds); ++seed) {
    trial.seeds.push_back(seed);
    for (const int side : {0, 1}) {
      Json run{{"status", "ok"},
               {"fingerprint", fmt::format("{} {}", side, seed)},
               {"cycles", 1e9},
               {"packets.delivered", 1e9}};
      run.update(figures(side, seed));
      trial.sides[side].runs.push_back(run);
    }
  }
  return trial;
}

compare::Verdict verdict_of(const Trial& trial) { return verdict_on(trial, weigh(trial)); }

Metric metric_of(const Trial& trial, const std::string& key) {
  const std::vector<Metric> metrics = weigh(trial);
  return metrics.at(std::ranges::find(metrics, key, &Metric::key) - metrics.begin());
}

/// With two degrees of freedom, Student's t has a closed form.
double t_of_three_samples(double miss) { return (1 - miss) / std::sqrt(miss * (1 - miss / 2)); }

TEST(StudentsT, MatchesItsClosedForms) {
  EXPECT_NEAR(students_t(2), std::tan(std::numbers::pi * 0.475), 1e-9);
  EXPECT_NEAR(students_t(3, 0.001), t_of_three_samples(0.001), 1e-9);
}

TEST(CompareStatistics, TheIntervalIsOfThePairsAndSharesItsRiskAmongDistinctTests) {
  Trial trial = trial_of(3, [](int side, int seed) {
    return Json{{"latency.mean", 100 * (seed + 1) + side * (9 + seed)}, {"hops.mean", 3}};
  });
  const Metric latency = metric_of(trial, "latency.mean");
  EXPECT_DOUBLE_EQ(latency.difference->mean, 10);
  EXPECT_NEAR(latency.difference->half_width, t_of_three_samples(0.05 / 2) / std::sqrt(3), 1e-9);
  trial.sides[1].scale.clock_picoseconds = 500;  // the latency in ns is now a test of its own
  EXPECT_NEAR(metric_of(trial, "latency.mean").difference->half_width,
              t_of_three_samples(0.05 / 3) / std::sqrt(3), 1e-9);
}

TEST(CompareStatistics, EquivalentDesignsDifferInOneTrialOfTwentyWhateverTheirFlows) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(100, 1);
  constexpr int kTrials = 400;
  int claims = 0;
  for (int count = 0; count < kTrials; ++count) {
    const Trial trial = trial_of(4, [&](int /*side*/, int /*seed*/) {
      Json run{{"latency.mean", noise(random)}};
      for (const std::string flow : {"flows.w.", "flows.x.", "flows.y.", "flows.z."}) {
        run[flow + "packets.created"] = run[flow + "packets.delivered"] = 1e9;
        run[flow + "latency.mean"] = noise(random);
      }
      return run;
    });
    claims += verdict_of(trial).outcome == "no_difference" ? 0 : 1;
  }
  EXPECT_NEAR(claims, 0.05 * kTrials, 3 * std::sqrt(0.05 * 0.95 * kTrials));  // uncorrected, it would be 90
}

TEST(CompareStatistics, AChanceTieInWholeCyclesIsNoCertainty) {
  const auto one_cycle_apart = [](int side, int seed) { return Json{{"makespan", 50 + seed + side}}; };
  EXPECT_EQ(verdict_of(trial_of(2, one_cycle_apart)).outcome, "no_difference");
  EXPECT_EQ(verdict_of(trial_of(10, one_cycle_apart)).outcome, "worse");
}

TEST(CompareStatistics, UnsettledSeedsAreLeftOutUntilTooFewRemain) {
  const auto with_unsettled = [](int seeds) {
    return trial_of(10, [seeds](int side, int seed) {
      return side == 1 && seed < seeds ? Json{{"status", "unsettled"}, {"latency.mean", 999}}
                                       : Json{{"latency.mean", 20 + seed + side}};
    });
  };
  const Metric latency = metric_of(with_unsettled(4), "latency.mean");
  EXPECT_EQ(latency.means[0], 20 + (4 + 9) / 2.0);
  EXPECT_EQ(latency.difference->mean, 1);
  EXPECT_THAT(verdict_of(with_unsettled(4)).notes, Contains(HasSubstr("b did not settle on 4 of 10 seeds")));
  EXPECT_EQ(verdict_of(with_unsettled(5)).outcome, "undecided");
}

TEST(CompareStatistics, OneSaturatedSeedRulesOutLatency) {
  const Trial trial = trial_of(10, [](int side, int seed) {
    return Json{{"status", side == 1 && seed == 3 ? "saturated" : "ok"},
                {"latency.mean", 20 + side},
                {"throughput.accepted", 0.5}};
  });
  EXPECT_FALSE(metric_of(trial, "latency.mean").difference);
  EXPECT_EQ(
      verdict_of(trial).headline,
      "b is at the limit of the load that it can carry: it saturated on 1 of 10 seeds. No difference in "
      "throughput was found between a and b.");
}

TEST(CompareStatistics, AFiniteWorkloadIsJudgedByItsTimeAndSteadyTrafficByEverything) {
  const Trial job = trial_of(10, [](int side, int /*seed*/) {
    return Json{{"makespan", 1000 - 200 * side},
                {"latency.mean", 20 + side},
                {"job.bus_gbps", 80 + 20 * side},
                {"job.critical_path.queueing", 300 - 200 * side}};
  });
  EXPECT_EQ(verdict_of(job).headline,
            "b is better than a: time to finish is 20.0% lower (800 against 1,000 cycles).");
  EXPECT_EQ(finding_on(metric_of(job, "job.bus_gbps"), verdict_of(job)), "better");
  EXPECT_EQ(finding_on(metric_of(job, "job.critical_path.queueing"), verdict_of(job)), "lower");
  const Trial steady = trial_of(10, [](int side, int /*seed*/) {
    return Json{{"latency.mean", 20 - side}, {"latency.p99", 50 + 9 * side}};
  });
  EXPECT_EQ(verdict_of(steady).outcome, "mixed");
}

}  // namespace
}  // namespace flitwave::compare_statistics_test
