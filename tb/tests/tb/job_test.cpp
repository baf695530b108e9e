// Jobs on the fabric. Unless a test says otherwise, a packet of L flits takes 11 + L cycles to a neighbour.
#include <map>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/job/job_plan.hpp"
#include "flitwave/tb/job/match_queue.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::job_test {
namespace {

using testing::HasSubstr;

constexpr Cycle kNeighbour = 11;

class Jobs : public testing::Test {
 protected:
  /// A scenario with one block of GOAL statements for each rank, in which `;` ends a line.
  std::string on_ring(const std::vector<std::string>& blocks) const {
    std::string goal = fmt::format("num_ranks {}\n", blocks.size());
    for (std::size_t rank = 0; rank < blocks.size(); ++rank)
      goal += fmt::format("rank {} {{\n{}\n}}\n", rank, blocks[rank]);
    std::ranges::replace(goal, ';', '\n');
    return fmt::format("topology: {{kind: torus, shape: [8]}}\ntraffic: {{job: {}}}\n",
                       json_line(folder_.write("j.goal", goal).string()));
  }

  Cycle makespan(const std::vector<std::string>& blocks, const Settings& settings = {}) const {
    return simulate(on_ring(blocks), settings)["makespan"];
  }

  Folder folder_;
};

TEST_F(Jobs, AChainTakesTheSumOfItsParts) {
  const std::string chain =
      on_ring({"a: calc 70; b: send 10000b to 1; c: recv 0b from 1; d: calc 1000000000000;"
               "b requires a; d requires c",
               "a: recv 10000b from 0; b: calc 9; c: send 0b to 0; b requires a; c requires b"});
  const Cycle computing = 70 + 9 + 1'000'000'000'000;
  const Cycle transfer = (kNeighbour + 10000 / 16) + (kNeighbour + 1);
  const Json results = simulate(chain);
  EXPECT_EQ(results["makespan"], computing + transfer);
  EXPECT_EQ(results["job"],
            Json({{"ranks", 2},
                  {"operations", 7},
                  {"messages", 2},
                  {"bytes", 10000},
                  {"missed", 0},
                  {"critical_path", {{"computing", computing}, {"queueing", 0}, {"transfer", transfer}}}}));
  EXPECT_EQ(results["packets"]["delivered"], 3 + 1);
  EXPECT_EQ(results["timeline"]["longest_steps"][1]["last_packet"], results["slowest_packet"]);

  // Each calc and each packet is rounded up on its own.
  EXPECT_EQ(makespan({"calc 10; calc 3"}, {"clock=4ns"}), 3 + 1);
  EXPECT_EQ(makespan({"send 400b to 1", "recv 400b from 0"}, {"traffic.packet_bytes=100"}),
            kNeighbour + 4 * 7);
}

TEST_F(Jobs, ALoneMessageDoesNotQueue) {
  const std::string lone = on_ring({"send 4096b to 1", "recv 4096b from 0"});
  for (const char* setting :
       {"topology.link_delay=9", "topology.link_rate=0.25", "topology.terminal_rate=0.5",
        "router.switching=store_and_forward", "router.speculative=true", "router.queueing=output",
        "receivers=[{terminals: all, rate: 0.2}]"}) {
    const Json results = simulate(lone, {setting, "traffic.placement=[1, 4]"});
    EXPECT_EQ(results["job"]["critical_path"]["transfer"], results["makespan"]) << setting;
    EXPECT_EQ(results["makespan"], results["bounds"]["zero_load_latency"]) << setting;
  }
}

TEST_F(Jobs, EachCpuAndEachNicDoesOneThingAtATime) {
  EXPECT_EQ(makespan({"calc 100; calc 50"}), 150);
  EXPECT_EQ(makespan({"calc 100; calc 50 cpu 1"}), 100);
  EXPECT_EQ(makespan({"a: calc 100; b: calc 50; c: calc 70 cpu 1; b requires a; c irequires b"}), 100 + 70);
  EXPECT_EQ(makespan({"calc 100; send 16b to 1", "recv 16b from 0"}), 100);
  EXPECT_EQ(makespan({"a: calc 100; b: send 16b to 1; b irequires a", "recv 16b from 0"}),
            100 + kNeighbour + 1);
  EXPECT_EQ(makespan({"a: send 1600b to 1; b: calc 500; b requires a", "recv 1600b from 0"}), 100 + 500);

  // A short message waits for the whole of a long one on its NIC, and for one packet of that on another.
  for (const auto& [nic, wait] : {std::pair{0, 1000}, {1, 10}}) {
    const Json results =
        simulate(on_ring({fmt::format("send 16000b to 1; send 160b to 1 tag 1 nic {}", nic),
                          "recv 16000b from 0; a: recv 160b from 0 tag 1; b: calc 5000; b requires a"}),
                 {"traffic.packet_flits=10"});
    EXPECT_EQ(results["job"]["critical_path"],
              Json({{"computing", 5000}, {"queueing", wait}, {"transfer", kNeighbour + 10}}));
  }
}

TEST_F(Jobs, AWildcardTakesTheFirstMessageToArrive) {
  const std::vector<std::string> race{
      "a: recv 16b from -1 tag -1; b: calc 500; b requires a; recv 16b from 2 tag 5 cpu 1",
      "send 16b to 0 tag 9", "send 16b to 0 tag 5"};
  EXPECT_EQ(makespan(race), kNeighbour + 1 + 500);

  // From nearer by, rank 2's message goes to the wildcard, and leaves the other receive with none.
  folder_.write("s.yaml", on_ring(race));
  const ProgramRun run = folder_.run(
      "flitwave run s.yaml --json r.json --set 'traffic.placement=[0, 3, 1]' "
      "--set 'traffic.background=[{load: 0.001}]'");
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err,
              HasSubstr("j.goal:6: rank 0: no send matches this recv of 16 bytes from rank 2 with tag 5"));
  EXPECT_FALSE(folder_.names().contains("r.json"));
}

/// Ranks pass messages along in rounds. Each send follows a computation that waits for the last receive.
struct Relay {
  struct Hop {
    RankId from;
    RankId to;
    Cycle compute;
  };

  explicit Relay(std::uint64_t seed) {
    Random random(seed, Purpose::lengths, 0);
    for (unsigned id = 0; id < 60; ++id) {
      const auto [from, to, compute] =
          hops.emplace_back(Hop{random.below(8), random.below(8), random.below(30)});
      const unsigned bytes = random.below(900);
      blocks[from] += fmt::format(
          "c{0}: calc {1} cpu {0}; s{0}: send {2}b to {3} tag {0} cpu {0} nic {0}; s{0} requires c{0};", id,
          compute, bytes, to);
      if (const auto last = last_into(from, id)) blocks[from] += fmt::format("c{} requires r{};", id, *last);
      blocks[to] += fmt::format("r{0}: recv {1}b from {2} tag {0} cpu 99;", id, bytes, from);
    }
  }

  std::optional<unsigned> last_into(RankId rank, unsigned before) const {
    while (before-- > 0) {
      if (hops[before].to == rank) return before;
    }
    return std::nullopt;
  }

  std::vector<Hop> hops;
  std::vector<std::string> blocks{8};
};

TEST_F(Jobs, EachSendStartsWhenThePacketLogSaysThatItMay) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Relay relay(seed);
    const std::string scenario = on_ring(relay.blocks);
    const Settings settings{"traffic.packet_flits=5", "routing.algorithm=valiant"};
    const LoggedRun run = simulate_logged(scenario, settings);
    const std::shared_ptr<const JobPlan> plan = parse_scenario(scenario, "s.yaml").job;
    const PacketId stride = std::ranges::max(plan->job.operations(), {}, &Operation::label).label + 1;
    std::map<PacketId, std::int64_t> tag_on_line;
    for (const Operation& operation : plan->job.operations()) tag_on_line[operation.label] = operation.tag;
    std::vector<Cycle> started(relay.hops.size());
    std::vector<Cycle> arrived(relay.hops.size());
    for (const PacketRow& packet : run.packets) {
      started[tag_on_line[packet.id % stride]] = packet.at;
      arrived[tag_on_line[packet.id % stride]] = packet.delivered;
    }
    for (unsigned id = 0; id < relay.hops.size(); ++id) {
      const std::optional<unsigned> last = relay.last_into(relay.hops[id].from, id);
      ASSERT_EQ(started[id], (last ? arrived[*last] : 0) + relay.hops[id].compute) << seed << ' ' << id;
    }
    Cycle parts = 0;
    for (const Json& part : run.results["job"]["critical_path"]) parts += part.get<Cycle>();
    EXPECT_EQ(parts, std::ranges::max(arrived));
    EXPECT_EQ(run.results["makespan"], parts);
    EXPECT_EQ(simulate(scenario, {settings[0], settings[1], "run.build_order=reverse"})["fingerprint"],
              run.results["fingerprint"]);
  }
}

TEST_F(Jobs, MessagesDoNotOvertakeEachOtherThoughTheirPacketsDo) {
  const std::string pair = on_ring({"send 64b to 1; send 16b to 1",
                                    "a: recv 64b from 0; recv 16b from 0; b: calc 999 cpu 1; b requires a"});
  int overtaken = 0;
  for (int seed = 1; seed <= 12; ++seed) {
    const LoggedRun run =
        simulate_logged(pair, {"routing.algorithm=valiant", fmt::format("run.seed={}", seed)});
    overtaken += run.packets[0].flits == 1 ? 1 : 0;
    EXPECT_EQ(run.results["makespan"],
              std::ranges::find(run.packets, 4U, &PacketRow::flits)->delivered + 999);
  }
  EXPECT_GT(overtaken, 0);
}

TEST(MatchQueue, TakesWhatALinearSearchWould) {
  Random random(1, Purpose::lengths, 0);
  std::vector<Operation> operations;
  for (int count = 0; count < 3000; ++count) {
    const bool sends = random.below(2) == 0;
    operations.push_back({.kind = sends ? Operation::Kind::send : Operation::Kind::receive,
                          .rank = random.below(3),
                          .peer = !sends && random.below(4) == 0 ? kAnyRank : random.below(3),
                          .tag = std::int64_t{random.below(9)} - 1});
  }
  const Job job(3, operations, {});
  const auto match = [](const Operation& send, const Operation& receive) {
    return send.peer == receive.rank && (receive.peer == send.rank || receive.peer == kAnyRank) &&
           (send.tag == receive.tag || send.tag == kAnyTag || receive.tag == kAnyTag);
  };
  std::array queues{MatchQueue(job), MatchQueue(job)};
  std::array<std::vector<OperationId>, 2> lists;
  for (OperationId id = 0; id < job.size(); ++id) {
    const int own = job[id].kind == Operation::Kind::send ? 0 : 1;
    const auto found = std::ranges::find_if(lists[1 - own], [&](OperationId other) {
      return own == 0 ? match(job[id], job[other]) : match(job[other], job[id]);
    });
    ASSERT_EQ(queues[1 - own].take(job[id]), found == lists[1 - own].end() ? kNoOperation : *found) << id;
    if (found != lists[1 - own].end()) {
      lists[1 - own].erase(found);
    } else {
      queues[own].push(id);
      lists[own].push_back(id);
    }
  }
}

TEST_F(Jobs, BackgroundFlowsRunUntilTheEndAndShareATerminalEqually) {
  const std::string transfer = on_ring({"send 160000b to 1", "recv 160000b from 0"});
  for (const double load : {0.2, 0.9}) {
    const LoggedRun run = simulate_logged(
        transfer,
        {"traffic.packet_flits=16", fmt::format("traffic.background=[{{name: other, load: {}, sources: [0], "
                                                "pattern: hotspot, hotspots: [7], hotspot_share: 1}}]",
                                                load)});
    const double share = std::min(load, 0.5);
    const auto makespan = run.results["makespan"].get<Cycle>();
    EXPECT_NEAR(makespan, 10000 / (1 - share), 0.03 * 10000 / (1 - share));
    EXPECT_NEAR(figure(run.results, "flows.other.throughput.offered"), load, 0.03);
    EXPECT_NEAR(figure(run.results, "flows.other.throughput.accepted"), share, 0.03);
    EXPECT_NEAR(figure(run.results, "flows.job.throughput.accepted"), 1 - share, 0.03);
    EXPECT_EQ(run.results["reason"].is_string(), load > 0.5);
    EXPECT_EQ(run.results["flows"]["job"]["packets"]["delivered"], 10000 / 16);
    EXPECT_EQ(run.results["packets"]["created"], run.packets.size());
    EXPECT_LE(std::ranges::max(run.packets, {}, &PacketRow::at).at, makespan);
  }
}

TEST(Background, KeepsItsClassesRepliesAndIdsApartFromTheJob) {
  const LoggedRun run = simulate_logged(R"(
topology: {kind: hypercube, dimensions: 3}
router: {vcs: 8, classes: [{name: low}, {name: high, priority: 1}]}
traffic: {collective: all_gather, message_flits: 800, packet_flits: 10, class: high, background: [{load: 0.3, class: low, reply: {}}]})");
  EXPECT_NEAR(figure(run.results, "makespan"), 7 * (100 + 21), 7 * 10);
  std::set<PacketId> ids;
  for (const PacketRow& packet : run.packets) ids.insert(packet.id);
  EXPECT_EQ(ids.size(), run.packets.size());
  EXPECT_GT(figure(run.results, "flows.background0.round_trip.mean"), 0);
  EXPECT_EQ(simulate(json_text(run.results["scenario"])), run.results);
}

TEST(Background, ThatStarvesTheJobEndsTheRun) {
  const std::string scenario = R"(
topology: {kind: single_router, terminals_per_router: 3}
router: {classes: [{name: low}, {name: high, priority: 1}]}
traffic:
  collective: all_reduce
  class: low
  background: [{load: 0.9, class: high, pattern: hotspot, hotspots: [0], hotspot_share: 1}])";
  const Json starved = simulate(scenario);
  EXPECT_EQ(starved["status"], "saturated");
  EXPECT_THAT(starved["reason"], HasSubstr("starve the job"));
  const Json capped = simulate(scenario, {"run.max_cycles=500"});
  EXPECT_EQ(capped["status"], "unsettled");
  EXPECT_EQ(capped["cycles"], 500);
  EXPECT_TRUE(capped["makespan"].is_null());
}

TEST_F(Jobs, ASmallerOneIsNotCalledBetter) {
  folder_.write(
      "a.yaml",
      "{topology: {kind: hypercube, dimensions: 3}, traffic: {collective: all_reduce, message_bytes: 1024}}");
  for (const auto& [change, outcome] :
       {std::pair{"algorithm: halving_doubling", "better"}, {"collective: all_gather", "different"}}) {
    folder_.write("b.yaml", fmt::format("{{extends: a.yaml, traffic: {{{}}}}}", change));
    ASSERT_EQ(folder_.run("flitwave compare a.yaml b.yaml --seeds 2 --json c.json").exit_code, 0);
    EXPECT_EQ(folder_.json("c.json")["verdict"]["outcome"], outcome);
  }
}

}  // namespace
}  // namespace flitwave::job_test
