// The collectives that run as jobs, and their keys.
#include <map>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/collective/reduction.hpp"
#include "flitwave/tb/job/executor.hpp"
#include "support/refusals.hpp"

namespace flitwave::job_collectives_test {
namespace {

using testing::HasSubstr;

constexpr Cycle kNeighbour = 11;  // a packet of L flits takes this plus L cycles to a neighbour

TEST(AllReduce, ARingOfNeighboursTakesItsFormula) {
  for (const int ranks : {2, 5, 8}) {
    constexpr int kFlits = 4000;
    const Json results = simulate(fmt::format(
        "topology: {{kind: torus, shape: [{}]}}\ntraffic: {{collective: all_reduce, message_flits: {}}}",
        ranks, kFlits));
    const double cycles = 2.0 * (ranks - 1) * (1.0 * kFlits / ranks + kNeighbour);
    EXPECT_EQ(results["makespan"], cycles);
    EXPECT_NEAR(figure(results, "job.algorithm_gbps"), 128 * kFlits / cycles, 1e-6);
    EXPECT_NEAR(figure(results, "job.bus_gbps"), 128 * kFlits / cycles * 2 * (ranks - 1) / ranks, 1e-6);
  }
}

TEST(Collectives, AnyResultOfAJobCanBeExpected) {
  for (const char* traffic : {"all_reduce", "all_to_all", "all_to_all, algorithm: linear"}) {
    const std::string scenario = fmt::format(
        "topology: {{kind: torus, shape: [3]}}\ntraffic: {{collective: {}, message_flits: 6}}\n", traffic);
    const Json results = simulate(scenario);
    const Json expect{{"job", results["job"]},
                      {"collective", results["collective"]},
                      {"timeline.sending.2.0", results["timeline"]["sending"][2][0]}};
    EXPECT_EQ(refusal(scenario + "expect: " + expect.dump()), "accepted") << traffic;
    EXPECT_EQ(refusal(scenario + "expect: {collective.late: 0}") == "accepted",
              results["collective"].contains("late"));
  }
}

TEST(AllReduce, EveryRankEndsWithEveryContribution) {
  for (const auto& [collective, phases] :
       {std::pair{"all_reduce", 2}, {"reduce_scatter", 1}, {"all_gather", 1}}) {
    for (const auto& [keys, ranks, steps] : {std::tuple{"algorithm: ring, ranks: 7, placement: random", 7, 6},
                                             {"algorithm: ring, placement: [9, 2, 17]", 3, 2},
                                             {"algorithm: halving_doubling, ranks: 16", 16, 4},
                                             {"algorithm: by_dimension", 24, 1 + 3 + 2}}) {
      for (const int bytes : {5, 1003}) {
        const std::string scenario = fmt::format(
            "topology: {{kind: mesh, shape: [4, 3], terminals_per_router: 2}}\nrouting: {{algorithm: "
            "valiant}}\n"
            "traffic: {{collective: {}, {}, message_bytes: {}, packet_bytes: 40}}",
            collective, keys, bytes);
        SCOPED_TRACE(scenario);
        const Json results = simulate(scenario);
        EXPECT_EQ(results["status"], "ok");
        EXPECT_EQ(results["collective"]["correct"], ranks);
        EXPECT_EQ(results["job"]["messages"], phases * ranks * steps);
        EXPECT_EQ(results["job"]["bytes"], phases * (ranks - 1) * bytes);
        EXPECT_EQ(resolved(json_text(results["scenario"])), results["scenario"]);
      }
    }
  }
}

TEST(AllReduce, TheCheckFindsAnyMessageThatIsLostMisplacedOrSentTooSoon) {
  const JobPlan plan = Reduction{.rings = {3, 2}, .bytes = 60}.plan();
  const std::vector<OperationOutcome> sound = dry_run(plan.job);
  const auto finds_fault = [&](const auto& spoil) {
    std::vector<OperationOutcome> outcomes = sound;
    spoil(outcomes);
    return plan.collective->check(plan.job, outcomes, 0).wrong.has_value();
  };
  EXPECT_FALSE(finds_fault([](auto& /*outcomes*/) {}));
  for (OperationId send = 0; send < plan.job.size(); send += 2) {
    const OperationId elsewhere = (send + 1 + plan.job.size() / 6) % plan.job.size();
    EXPECT_TRUE(finds_fault([&](auto& outcomes) { outcomes[send].damaged = true; })) << send;
    EXPECT_TRUE(finds_fault([&](auto& outcomes) {
      std::swap(outcomes[send + 1].partner, outcomes[elsewhere].partner);
    })) << send;
    EXPECT_EQ(finds_fault([&](auto& outcomes) { outcomes[send].start = -1; }), plan.job[send].tag > 0)
        << send;
  }
}

TEST(AllReduce, SaysWhenFaultsHaveBrokenIt) {
  for (const char* faults : {"{routers: [2]}", "{links: [[2, 3]], reroute: false}"}) {
    const Json results = simulate(
        "topology: {kind: torus, shape: [6]}\ntraffic: {collective: all_reduce, message_flits: 60, "
        "packet_flits: 4}",
        {fmt::format("faults={}", faults)});
    EXPECT_EQ(results["job"]["missed"], (results["packets"]["lost"] == 0 ? 2 : 1) * 2 * 5) << faults;
    EXPECT_LT(results["collective"]["correct"], 6);
    EXPECT_TRUE(results["makespan"].is_null() && results["job"]["bus_gbps"].is_null());
    EXPECT_THAT(results["reason"], HasSubstr("faults broke"));
  }
}

TEST(AllToAll, RunsBetweenTerminalsInManyPackets) {
  for (const char* algorithm : {"linear", "pairwise"}) {
    const LoggedRun run = simulate_logged(fmt::format(
        "topology: {{kind: single_router, terminals_per_router: 5}}\n"
        "traffic: {{collective: all_to_all, algorithm: {}, message_bytes: 1600, packet_flits: 25}}",
        algorithm));
    std::map<std::pair<TerminalId, TerminalId>, FlitCount> flits;
    for (const PacketRow& packet : run.packets) flits[{packet.from, packet.to}] += packet.flits;
    EXPECT_THAT(flits, testing::AllOf(testing::SizeIs(5 * 4), testing::Each(testing::Pair(testing::_, 100))));
    constexpr Cycle kOneRouter = 6;
    EXPECT_EQ(run.results["makespan"], 4 * 100 + kOneRouter * (algorithm == std::string("linear") ? 1 : 4));
  }
}

TEST(AllToAll, AScheduleNamesEachOfSomeParallelLinks) {
  for (const char* topology :
       {"{kind: torus, shape: [2, 8]}", "{kind: hyperx, shape: [3, 2], links_per_pair: [2, 3]}",
        "{kind: torus, shape: [4], links_per_pair: 2}"}) {
    const Json results = simulate(fmt::format(
        "topology: {}\ntraffic: {{collective: all_to_all, message_flits: 32, packet_flits: 8}}", topology));
    EXPECT_EQ(results["collective"]["missed"], 0) << topology;
    EXPECT_EQ(results["stalls"]["lost_switch"], 0) << topology;
    EXPECT_EQ(results["makespan"], figure(results, "collective.slots") * (kNeighbour + 32)) << topology;
  }
}

TEST(JobKeys, AreRefusedByNameWhereTheyCannotApply) {
  expect_refused(
      "topology: {kind: fat_tree, levels: 2, degree: 3}\ntraffic: ",
      {{"{collective: all_reduce, algorithm: ^halving_doubling}", "power of two ranks, and there are 9"},
       {"{collective: all_gather, algorithm: ^by_dimension}", "needs a hypercube"},
       {"{collective: all_reduce, ranks: ^10}", "2 to 9 ranks"},
       {"{collective: all_reduce, ranks: 3, placement: ^[0, 1]}", "the job has 3 ranks, and this lists 2"},
       {"{collective: all_reduce, placement: [0, 1, ^0]}", "listed twice"},
       {"{collective: all_reduce, placement: ^[]}", "at least two"},
       {"{collective: all_reduce, placement: ^scatter}", "linear, random"},
       {"{collective: all_reduce, message_bytes: 9, ^message_flits: 9}", "given by message_bytes"},
       {"{collective: all_reduce, background: ^[{packets_per_terminal: 1}]}", "are steady"},
       {"{collective: all_reduce, background: ^[{name: Job}]}", "another name"},
       {"{collective: all_reduce, ^segments: 2}", "does not apply"},
       {"{collective: all_to_all, algorithm: unscheduled, ^placement: random}", "linear or pairwise"},
       {"{collective: broadcast, ^background: []}", "does not apply"},
       {"{load: 0.1, ^placement: random}", "not a job"},
       {"{job: ^missing.goal}", "cannot read"}});
  expect_refused("topology: {kind: hypercube, dimensions: 13}\n",
                 {{"traffic: {collective: ^all_reduce}", "the limit is 134,217,728"}});
}

}  // namespace
}  // namespace flitwave::job_collectives_test
