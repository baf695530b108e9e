// Workloads, and the statistics of them, against recomputation from the packet log.
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/stats/latency_stats.hpp"
#include "support/simulate.hpp"

namespace flitwave::workload_test {
namespace {

using testing::ElementsAre;
using Rows = std::vector<PacketRow>;

constexpr const char* kCube =
    "{topology: {kind: hypercube, dimensions: 4, link_delay: 3}, run: {warmup: 500, measure: 2000}}";
constexpr const char* kRouter = "topology: {kind: single_router, terminals_per_router: 3}";
constexpr unsigned kCubeTerminals = 16;

template <class Keep>
Rows rows_where(Rows rows, Keep keep) {
  std::erase_if(rows, std::not_fn(keep));
  return rows;
}

template <class Field>
double mean_of(const Rows& rows, Field field) {
  double sum = 0;
  for (const PacketRow& row : rows) sum += static_cast<double>(std::invoke(field, row));
  return sum / static_cast<double>(rows.size());
}

/// Each flow is a stream, and so are the replies of each.
Rows stream_of(const Rows& rows, unsigned stream, unsigned streams) {
  return rows_where(rows, [&](const PacketRow& row) { return row.id / kCubeTerminals % streams == stream; });
}

void expect_latency_of(Rows rows, const Json& latency) {
  ASSERT_FALSE(rows.empty());
  std::ranges::sort(rows, {}, &PacketRow::latency);
  const auto at_rank = [&](std::size_t percent) {
    return rows[(rows.size() * percent + 99) / 100 - 1].latency();
  };
  EXPECT_DOUBLE_EQ(latency["mean"], mean_of(rows, &PacketRow::latency));
  EXPECT_EQ(latency["min"], rows.front().latency());
  EXPECT_EQ(latency["p50"], at_rank(50));
  EXPECT_EQ(latency["p99"], at_rank(99));
  EXPECT_EQ(latency["max"], rows.back().latency());
}

TEST(Workload, DependsOnTheSeedButNotOnRoutingOrRouter) {
  const auto offered = [](const std::string& setting) {
    const LoggedRun run = simulate_logged(
        kCube, {"traffic={load: 0.2, packet_flits: [1, 5], burst: {on_cycles: 9, off_cycles: 20}}", setting});
    std::map<PacketId, std::tuple<Cycle, TerminalId, TerminalId, FlitCount>> packets;
    for (const PacketRow& row : run.packets) packets[row.id] = {row.at, row.from, row.to, row.flits};
    return packets;
  };
  const auto minimal = offered("routing.algorithm=minimal");
  ASSERT_GT(minimal.size(), 1000);
  for (const char* setting :
       {"routing.algorithm=valiant", "routing.algorithm=ugal", "router={vcs: 2, buffer_flits: 4}"})
    EXPECT_TRUE(offered(setting) == minimal) << setting;
  EXPECT_FALSE(offered("run.seed=2") == minimal);
}

TEST(Workload, MixedLengthsKeepTheirSharesAndTheLoad) {
  const LoggedRun run =
      simulate_logged(kCube, {"traffic={load: 0.3, packet_flits: [1, 9, 5], packet_shares: [3, 1, 0]}"});
  EXPECT_NEAR(mean_of(run.packets, [](const PacketRow& row) { return row.flits == 9; }), 0.25, 0.03);
  EXPECT_EQ(std::ranges::count(run.packets, 5, &PacketRow::flits), 0);
  EXPECT_NEAR(figure(run.results, "throughput.offered"), 0.3, 0.025);
}

TEST(Workload, BurstsAndGapsHaveTheirMeanLengths) {
  // At a load equal to the duty, a source creates a packet in each cycle that it is on.
  LoggedRun run = simulate_logged(
      kRouter,
      {"run.measure=60000",
       "traffic={sources: [0], load: 0.25, packet_flits: 1, burst: {on_cycles: 10, off_cycles: 30}}"});
  std::ranges::sort(run.packets, {}, &PacketRow::at);
  double bursts = 1;
  for (std::size_t at = 1; at < run.packets.size(); ++at)
    bursts += run.packets[at].at > run.packets[at - 1].at + 1 ? 1 : 0;
  const auto on_cycles = static_cast<double>(run.packets.size());
  EXPECT_NEAR(on_cycles / bursts, 10, 1);
  EXPECT_NEAR((60'000 - on_cycles) / bursts, 30, 3);
}

TEST(Workload, EachFlowHasItsOwnSourcesPatternAndStatistics) {
  const LoggedRun run = simulate_logged(kCube, {R"(traffic.flows=[
      {name: Bulk, pattern: bit_complement, sources: [9, 2], load: 0.4, packet_flits: 8}, {load: 0.1, packet_flits: 1}])"});
  const Rows bulk = stream_of(run.packets, 0, 2);
  for (const PacketRow& row : bulk)
    ASSERT_TRUE((row.from == 2 || row.from == 9) && row.to == 15 - row.from && row.flits == 8);
  const Json& flows = run.results["flows"];
  expect_latency_of(bulk, flows["Bulk"]["latency"]);
  expect_latency_of(stream_of(run.packets, 1, 2), flows["flow1"]["latency"]);
  EXPECT_DOUBLE_EQ(figure(flows, "Bulk.throughput.offered"), 8.0 * bulk.size() / 2 / 2000);
  EXPECT_NEAR(figure(flows, "Bulk.throughput.accepted"), 0.4, 0.08);
  EXPECT_NEAR(figure(flows, "flow1.throughput.accepted"), 0.1, 0.01);
  EXPECT_EQ(flows["Bulk"]["hops"]["mean"], 4);
}

TEST(Workload, DirectedPacketsAreNumberedAsListedAndSentInOrderOfTime) {
  const LoggedRun run = simulate_logged(
      kRouter, {"traffic.packets=[{at: 50, from: 0, to: 1}, {from: 0, to: 2, flits: 3}, {from: 0, to: 0}]"});
  std::vector<std::pair<PacketId, Cycle>> injected;
  injected.reserve(run.packets.size());
  for (const PacketRow& row : run.packets) injected.emplace_back(row.id, row.injected);
  EXPECT_THAT(injected, ElementsAre(std::pair(1, 0), std::pair(2, 3), std::pair(0, 50)));
}

TEST(Workload, TwoBackloggedSourcesShareAnOutputEquallyWithBoundedWaits) {
  for (const char* router :
       {"{}", "{arbiter: matrix}", "{arbiter: age}", "{switch_allocator: islip, hold_switch: true}",
        "{switch_allocator: wavefront}"}) {
    const LoggedRun run = simulate_logged(
        kRouter, {fmt::format("router={}", router), "router.vcs=2",
                  "traffic={pattern: map, map: [2, 2, 2], sources: [0, 1], packets_per_terminal: 200}"});
    int lead = 0;
    for (const PacketRow& row : run.packets) {
      lead += row.from == 0 ? 1 : -1;
      ASSERT_LE(std::abs(lead), 4) << router << " in cycle " << row.delivered;
    }
    EXPECT_EQ(run.packets.size(), 400);
  }
}

TEST(Replies, OneOutstandingRequestTakesARoundTripEach) {
  for (const int delay : {0, 7, 900}) {
    const Json results = simulate(
        kCube, {"topology.link_delay=1",
                "traffic={pattern: bit_complement, sources: [3], packets_per_terminal: 5, packet_flits: 2}",
                fmt::format("traffic.reply={{flits: 6, outstanding: 1, delay: {}}}", delay)});
    const int round_trip = (5 * 5 + 2 + 1) + delay + (5 * 5 + 6 + 1);
    EXPECT_EQ(results["round_trip"]["min"], round_trip);
    EXPECT_EQ(results["round_trip"]["max"], round_trip);
    EXPECT_EQ(results["makespan"], 5 * round_trip);
  }
}

TEST(Replies, AnswerEachRequestWithinTheOutstandingLimitOnOneVcEach) {
  const LoggedRun run =
      simulate_logged(kCube, {"router={vcs: 2, buffer_flits: 1}",
                              "traffic={pattern: hotspot, hotspots: [0], packets_per_terminal: 40, reply: "
                              "{flits: 7, outstanding: 3, delay: 2}}"});
  ASSERT_EQ(run.results["status"], "ok");
  std::map<PacketId, PacketRow> by_id;
  for (const PacketRow& row : run.packets) by_id[row.id] = row;
  std::map<std::pair<TerminalId, Cycle>, int> changes;
  double round_trips = 0;
  for (const PacketRow& request : stream_of(run.packets, 0, 2)) {
    const PacketRow& reply = by_id.at(request.id + kCubeTerminals);
    ASSERT_TRUE(reply.from == request.to && reply.to == request.from && reply.flits == 7 &&
                reply.at == request.delivered + 2);
    ++changes[{request.from, request.at}];
    --changes[{request.from, reply.delivered}];
    round_trips += static_cast<double>(reply.delivered - request.at);
  }
  int outstanding = 0;
  int most = 0;
  for (const auto& [when, change] : changes) most = std::max(most, outstanding += change);
  EXPECT_EQ(most, 3);
  EXPECT_DOUBLE_EQ(figure(run.results, "round_trip.mean"), round_trips / (40 * kCubeTerminals));
}

TEST(Replies, ThrottleASteadyLoadToWhatLittlesLawAllows) {
  const Json results =
      simulate(kCube, {"traffic={load: 1, packet_flits: 1, reply: {flits: 1, outstanding: 2}}"});
  EXPECT_EQ(results["status"], "ok");
  const double requests_per_cycle = figure(results, "throughput.accepted") / 2;
  EXPECT_NEAR(requests_per_cycle * figure(results, "round_trip.mean"), 2, 0.05);
}

TEST(Statistics, OfLatencyMatchThePacketLog) {
  const LoggedRun run = simulate_logged(kCube, {"traffic.load=0.5"});
  const Json& results = run.results;
  expect_latency_of(run.packets, results["latency"]);
  const auto slowest_first = [](const PacketRow& row) { return std::pair(-row.latency(), row.id); };
  EXPECT_EQ(results["slowest_packet"], std::ranges::min(run.packets, {}, slowest_first).id);
  EXPECT_TRUE(std::ranges::is_sorted(run.packets, {},
                                     [](const PacketRow& row) { return std::pair(row.delivered, row.id); }));

  BatchMeans series;
  for (const PacketRow& row : run.packets)
    series.add(row.latency(), (row.at - 500) * BatchMeans::kBins / 2000);
  EXPECT_DOUBLE_EQ(figure(results, "latency.ci95"), series.interval().value().half_width);

  const std::vector<Cycle> edges = results["latency_histogram"]["from"];
  std::vector<unsigned> counts(edges.size());
  for (const PacketRow& row : run.packets)
    ++counts.at(std::ranges::upper_bound(edges, row.latency()) - edges.begin() - 1);
  EXPECT_EQ(results["latency_histogram"]["packets"], Json(counts));
}

TEST(Statistics, OfThroughputCountTheWindowAlone) {
  const std::string traffic = "traffic={load: 0.3, packet_flits: 1}";
  const Json results = simulate(kCube, {traffic});
  const Rows all = simulate_logged(kCube, {traffic, "run={warmup: 0, measure: 2500}"}).packets;
  const Rows created = rows_where(all, [](const PacketRow& row) { return row.at >= 500; });
  const Rows accepted =
      rows_where(all, [](const PacketRow& row) { return row.delivered >= 500 && row.delivered < 2500; });
  std::vector<double> by_source(kCubeTerminals);
  for (const PacketRow& row : accepted) ++by_source[row.from];
  EXPECT_EQ(results["packets"]["created"], created.size());
  EXPECT_DOUBLE_EQ(figure(results, "throughput.offered"), created.size() / 2000.0 / kCubeTerminals);
  EXPECT_DOUBLE_EQ(figure(results, "throughput.accepted"), accepted.size() / 2000.0 / kCubeTerminals);
  EXPECT_DOUBLE_EQ(figure(results, "throughput.min_source"), std::ranges::min(by_source) / 2000);
}

TEST(Statistics, OfHopsDetoursAndLinksMatchThePaths) {
  const LoggedRun run = simulate_logged(
      kCube, {"routing.algorithm=valiant", "traffic={packets_per_terminal: 30, packet_flits: [1, 6]}"});
  const Json& results = run.results;
  const auto extra_hops = [](const PacketRow& row) { return row.hops - std::popcount(row.from ^ row.to); };
  const Rows detours = rows_where(run.packets, extra_hops);
  EXPECT_DOUBLE_EQ(figure(results, "hops.mean"), mean_of(run.packets, &PacketRow::hops));
  EXPECT_DOUBLE_EQ(figure(results, "detours.fraction"), detours.size() / (30.0 * kCubeTerminals));
  EXPECT_DOUBLE_EQ(figure(results, "detours.extra_propagation"), 3 * mean_of(detours, extra_hops));

  std::map<std::pair<RouterId, RouterId>, double> busy;
  std::uint64_t flit_hops = 0;
  for (const PacketRow& row : run.packets) {
    flit_hops += row.flits * row.path.size();
    for (unsigned hop = 0; hop < row.hops; ++hop)
      busy[{row.path[hop], row.path[hop + 1]}] += row.flits / figure(results, "cycles");
  }
  EXPECT_EQ(results["flit_hops"], flit_hops);
  const Json& links = results["links"];
  const std::vector<double> reported = links["utilisation"];
  ASSERT_EQ(reported.size(), 4 * kCubeTerminals);
  for (std::size_t link = 0; link < reported.size(); ++link)
    EXPECT_NEAR(reported[link], (busy[{links["from"][link], links["to"][link]}]), 1e-6);
  EXPECT_NEAR(figure(results, "utilisation.max"), std::ranges::max(reported), 1e-6);
  EXPECT_NEAR(figure(results, "utilisation.mean"), std::reduce(reported.begin(), reported.end()) / 64, 1e-6);
}

TEST(Statistics, OfLinksLeaveOutTheWarmUpAndTheDrain) {
  const Json results = simulate(
      "{topology: {kind: mesh, shape: [2]}, router: {pipeline: {route: 0, vc_alloc: 0}},"
      " traffic: {pattern: neighbour, sources: [0], load: 1, packet_flits: 1}, run: {warmup: 100, measure: "
      "50}}");
  EXPECT_EQ(results["links"]["utilisation"], Json({1, 0}));
  EXPECT_EQ(results["links"]["occupancy"], Json({1, 0}));
}

TEST(Statistics, OfOccupancyCountEachFlitFromArrivalToDeparture) {
  // Each flit stays for the cycles of routing, VC allocation and switch allocation.
  const Json results =
      simulate("{topology: {kind: mesh, shape: [2]}, traffic: {packets: [{from: 0, to: 1, flits: 7}]}}");
  EXPECT_NEAR(figure(results, "links.occupancy.0"), 7 * 3 / figure(results, "cycles"), 1e-6);
  EXPECT_DOUBLE_EQ(figure(results, "occupancy.mean"), 7 * 3 / figure(results, "cycles") / 2);
  EXPECT_EQ(results["links"]["peak_occupancy"], Json({3, 0}));
}

TEST(Statistics, OfStallsNameTheCause) {
  const auto stalls = [](const Settings& settings) {
    const Json json = simulate(kRouter, settings)["stalls"];
    return std::vector<int>{json["no_vc"], json["no_credit"], json["lost_switch"]};
  };
  const std::string lone = "traffic.packets=[{from: 0, to: 2, flits: 6}]";
  const std::string rivals = "traffic.packets=[{from: 0, to: 2, flits: 6}, {from: 1, to: 2, flits: 6}]";
  EXPECT_THAT(stalls({lone}), ElementsAre(0, 0, 0));
  // The loser waits out the winner's VC allocation and its six flits.
  EXPECT_THAT(stalls({rivals, "router.vcs=1"}), ElementsAre(1 + 6, 0, 0));
  // Both first ask for the same VC; they then alternate for as long as the winner has flits, five more.
  EXPECT_THAT(stalls({rivals, "router.vcs=2"}), ElementsAre(1, 0, 2 * 5));
  // The second and third pairs of flits come after the injection loop of 4, and leave after the ejection loop
  // of 15.
  EXPECT_THAT(stalls({lone, "router={buffer_flits: 2, pipeline: {credit: 10}}"}),
              ElementsAre(0, 2 * (15 - 4), 0));
}

TEST(Statistics, WithoutASampleAreNull) {
  const Json results = simulate(kCube, {"traffic.load=0", "run.measure=1e12"});
  EXPECT_EQ(results["status"], "ok");
  for (const Json& value : results["latency"]) EXPECT_TRUE(value.is_null());
  EXPECT_TRUE(results["slowest_packet"].is_null());
  EXPECT_EQ(results["throughput"]["accepted"], 0);
}

TEST(Statistics, PercentilesOfHugeLatenciesAreWithinOnePartIn8192) {
  for (const Cycle step : {Cycle{163}, Cycle{1009}, Cycle{9'999'999'967}}) {
    LatencyStats stats;
    for (Cycle rank = 1; rank <= 100; ++rank) stats.add(rank * step, 0);
    for (const unsigned percent : {1, 50, 99, 100}) {
      const Cycle exact = percent * step;
      EXPECT_LE(std::abs(stats.percentile(percent) - exact), exact < 16'384 ? 0 : exact / 8192);
    }
  }
}

}  // namespace
}  // namespace flitwave::workload_test
