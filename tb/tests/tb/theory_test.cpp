// The papers' schemes on the hardware: collectives, dispersal, initial delays, cut-through and deflection.
#include <map>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/hw/core/check.hpp"
#include "flitwave/tb/collective/erasure_code.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "support/program.hpp"
#include "tb/random_scenario.hpp"

namespace flitwave::theory_test {
namespace {

using testing::HasSubstr;

constexpr int kHop = 5 * 2 + 1;  // to a neighbour's terminal, less the flits

std::string on_cube(int dimensions, const std::string& traffic) {
  return fmt::format("topology: {{kind: hypercube, dimensions: {}}}\ntraffic: {{{}}}", dimensions, traffic);
}

double broadcast_time(int dimensions, const std::string& algorithm, const Settings& settings = {}) {
  const Json results = simulate(
      on_cube(dimensions, "collective: broadcast, message_flits: 64, algorithm: " + algorithm), settings);
  EXPECT_EQ(results["collective"]["missed"], 0);
  EXPECT_EQ(figure(results, "collective.bytes_checked"), figure(results, "collective.received") * 64 * 16);
  return figure(results, "makespan");
}

TEST(Broadcast, TimesMatchTheClosedForms) {
  for (const int d : {4, 6}) {
    const int hops = (1 << d) - 1;
    EXPECT_EQ(broadcast_time(d, "hypercube"), d * (kHop + 64));
    EXPECT_EQ(broadcast_time(d, "chain"), hops * (kHop + 64));
    EXPECT_EQ(broadcast_time(d, "chain", {"traffic.segments=16"}), hops * (kHop + 4) + 15 * 4);
    EXPECT_EQ(broadcast_time(d, "hypercube", {"traffic.segments=16"}), d * 64 + kHop);
    EXPECT_EQ(broadcast_time(d, "hypercube", {"traffic.segments=16", "traffic.all_port=true"}),
              d * (kHop + 4) + 15 * 4);
    EXPECT_EQ(broadcast_time(d, "chain", {"router.switching=virtual_cut_through"}), hops * (kHop + 64));
    EXPECT_EQ(broadcast_time(d, "chain", {"router.switching=store_and_forward"}),
              hops * (kHop + 64 + 2 * 63));
  }
  EXPECT_EQ(broadcast_time(4, "chain", {"traffic.repeats=5"}), 15 * (kHop + 64) + 4 * 64);
  EXPECT_EQ(broadcast_time(4, "chain", {"traffic.repeats=5", "traffic.acknowledge=true"}),
            5 * (15 * (kHop + 64) + kHop + 1));
}

TEST(Collectives, ReachEveryNodeOfRandomFabricsOrCountWhatFaultsKeptFromThem) {
  for (unsigned seed = 0; seed < 45; ++seed) {
    RandomScenario draw(seed);
    Json json = draw.whole(true);
    json["router"].erase("buffer_flits");
    json["traffic"] = Json{{{"collective", "broadcast"},
                            {"algorithm", draw.one_of({"chain", "hypercube"})},
                            {"message_flits", 7},
                            {"segments", draw.between(1, 7)},
                            {"repeats", 3},
                            {"acknowledge", draw.one_in(2)}},
                           {{"collective", "all_to_all"}, {"algorithm", "unscheduled"}},
                           {{"collective", "dispersal"},
                            {"message_bytes", draw.between(1, 99)},
                            {"pieces", draw.between(1, 9)}}}[seed % 3];
    if (json.contains("faults")) json["faults"]["reroute"] = true;
    if (json["topology"]["kind"] == "single_router") continue;
    SCOPED_TRACE(json.dump());
    const Json results = simulate(json.dump());
    EXPECT_EQ(results["status"], "ok");
    EXPECT_EQ(figure(results, "packets.delivered") + figure(results, "packets.unroutable"),
              figure(results, "packets.created"));
    EXPECT_EQ(results["collective"][seed % 3 == 2 ? "lost" : "missed"] == 0,
              results["packets"]["unroutable"] == 0);
    EXPECT_EQ(simulate(json_text(results["scenario"])), results);
  }
}

TEST(Collectives, WrongBytesFailTheCheck) {
  Bytes bytes = payload_named(1, 2, 40);
  EXPECT_NO_THROW(check_payload(bytes, 1, 2, 40));
  EXPECT_THROW(check_payload(bytes, 1, 3, 40), CheckError);
  bytes.back() ^= 1U;
  EXPECT_THROW(check_payload(bytes, 1, 2, 40), CheckError);
}

TEST(AllToAll, AScheduleDeliversEveryPairAndNoTwoPacketsShareALink) {
  for (const auto& [topology, slots] :
       std::map<std::string, int>{{"{kind: hypercube, dimensions: 5}", 16},
                                  {"{kind: hyperx, shape: [4, 4], link_delay: [1, 9]}", 4},
                                  {"{kind: torus, shape: [4, 4]}", 8},
                                  {"{kind: cayley, generators: ['(0 1 2 3 4)']}", 1 + 2 + 3 + 4}}) {
    SCOPED_TRACE(topology);
    const LoggedRun run = simulate_logged("traffic: {collective: all_to_all}\ntopology: " + topology);
    const Json& collective = run.results["collective"];
    EXPECT_EQ(collective["received"], figure(collective, "nodes") * (figure(collective, "nodes") - 1));
    EXPECT_EQ(collective["slots"], slots);
    EXPECT_EQ(run.results["stalls"].dump(), R"({"no_vc":0,"no_credit":0,"lost_switch":0,"link_busy":0})");
    std::map<std::vector<RouterId>, Cycle> free_from;
    for (const PacketRow& packet : run.packets) {
      ASSERT_EQ(packet.hops, 1);
      ASSERT_GE(packet.injected, std::exchange(free_from[packet.path], packet.delivered));
    }
  }
}

TEST(ErasureCode, AnyHalfOfThePiecesRebuildsTheBytes) {
  const ErasureCode code(8, 4);
  for (const std::size_t size : {1, 101, 1024}) {
    const Bytes message = payload_named(1, size, size);
    const std::vector<Bytes> pieces = code.encode(message);
    EXPECT_EQ(pieces.back().size(), (size + 3) / 4);
    for (unsigned chosen = 0; chosen < 256; ++chosen) {
      std::map<unsigned, Bytes> kept;
      for_each_bit(chosen, [&](unsigned piece) { kept[piece] = pieces[piece]; });
      if (kept.size() != 4) continue;
      EXPECT_EQ(code.decode(kept, size), message) << chosen;
    }
  }
}

TEST(Dispersal, AMessageIsRebuiltExactlyWhenHalfItsPiecesMissTheDeadLinks) {
  const std::string scenario =
      on_cube(5, "collective: dispersal, pieces: 6, message_bytes: 96, packets_per_terminal: 4");
  const LoggedRun healthy = simulate_logged(scenario);
  const LoggedRun faulty =
      simulate_logged(scenario, {"faults={links: [[0, 16], [5, 7], [8, 9], [3, 19]], routers: [12]}"});
  const std::set<std::set<RouterId>> dead{{0, 16}, {5, 7}, {8, 9}, {3, 19}};
  std::set<PacketId> survivors;
  std::map<PacketId, unsigned> pieces_of;
  for (const PacketRow& piece : healthy.packets) {  // the paths do not depend on the faults
    bool lost = std::ranges::count(piece.path, 12) > 0;
    for (std::size_t hop = 0; hop < piece.hops; ++hop)
      lost = lost || dead.contains({piece.path[hop], piece.path[hop + 1]});
    if (!lost) survivors.insert(piece.id);
    pieces_of[piece.id / 6] += lost ? 0 : 1;
    EXPECT_EQ(piece.flits, 1 + 96 / 3 / 16);
  }
  for (const PacketRow& piece : faulty.packets) EXPECT_EQ(survivors.erase(piece.id), 1);
  EXPECT_THAT(survivors, testing::IsEmpty());
  const auto rebuilt = std::ranges::count_if(pieces_of, [](const auto& entry) { return entry.second >= 3; });
  EXPECT_THAT(rebuilt, testing::AllOf(testing::Gt(64), testing::Lt(128)));
  EXPECT_EQ(faulty.results["collective"]["rebuilt"], rebuilt);
  EXPECT_EQ(faulty.results["collective"]["lost"], 128 - rebuilt);
  EXPECT_EQ(faulty.results["packets"]["lost"], healthy.packets.size() - faulty.packets.size());
}

TEST(InitialDelays, AreUniformAndCountAsLatencyAndARangeOfZeroIsGreedy) {
  const std::string batch = on_cube(6, "pattern: transpose, packets_per_terminal: 20");
  EXPECT_EQ(simulate(batch, {"traffic.initial_delay=0"})["fingerprint"], simulate(batch)["fingerprint"]);
  const LoggedRun run = simulate_logged(batch, {"traffic.initial_delay=99999"});
  std::array<int, 4> quarters{};
  for (const PacketRow& packet : run.packets) ++quarters.at(packet.injected / 25'001);
  EXPECT_THAT(quarters,
              testing::Each(testing::AllOf(testing::Gt(320 - 78), testing::Lt(320 + 78))));  // 5 sigma
  EXPECT_NEAR(figure(run.results, "latency.mean"), 50'000, 4000);

  const Folder folder;
  folder.write("s.yaml", on_cube(1, "packets_per_terminal: 1, initial_delay: 1000"));
  const Json explained = Json::parse(folder.run("flitwave explain s.yaml --packet slowest --json -").out);
  EXPECT_EQ(explained["breakdown"]["initial_delay"], explained["injected"]);
}

TEST(Transpose, ValiantFinishesSoonerThanBitFixingOnThe12Cube) {
  const std::string batch = on_cube(12, "pattern: transpose, packets_per_terminal: 1, packet_flits: 4");
  const double greedy = figure(simulate(batch), "makespan");
  EXPECT_GE(greedy, 32 * 4);  // the busiest link's flits
  EXPECT_LT(figure(simulate(batch, {"routing.algorithm=valiant"}), "makespan"), greedy);
}

TEST(CutThrough, ABlockedPacketFoldsIntoOneBufferAndFreesTheLinksBehindIt) {
  // Packet 1 is blocked at router 2 by packet 0. Packet 2 needs only the first link of its path.
  const std::string line =
      "topology: {kind: mesh, shape: [4], terminals_per_router: 2}\nrouter: {vcs: 1}\ntraffic: {packets: ["
      "{from: 4, to: 6, flits: 300}, {from: 0, to: 7, flits: 40}, {at: 60, from: 1, to: 2, flits: 4}]}";
  const auto latency_of_last = [&](const Settings& settings) {
    const std::vector<PacketRow> rows = simulate_logged(line, settings).packets;
    return std::ranges::find(rows, 2, &PacketRow::id)->latency();
  };
  EXPECT_GT(latency_of_last({}), 300 - 60);
  EXPECT_EQ(latency_of_last({"router.switching=virtual_cut_through"}), kHop + 4);
}

TEST(Deflection, ALonePacketTakesThreeStagesARouterAndTheOldestFlitIsNeverDeflected) {
  const std::string cube = "topology: {kind: hypercube, dimensions: 5}\nrouter: {switching: deflection}\n";
  const LoggedRun lone = simulate_logged(cube + "traffic: {packets: [{from: 27, to: 21, flits: 4}]}");
  EXPECT_EQ(lone.packets.at(0).latency(), 3 * 4 + 3 + 2 + 4);
  EXPECT_THAT(lone.packets.at(0).path, testing::ElementsAre(27, 19, 23, 21));

  const LoggedRun storm = simulate_logged(cube +
                                          "traffic: {pattern: hotspot, hotspots: [31], hotspot_share: 1, "
                                          "packets_per_terminal: 30, packet_flits: 1}");
  EXPECT_EQ(storm.packets.size(), 32 * 30);
  EXPECT_EQ(std::ranges::find(storm.packets, 0, &PacketRow::id)->hops, 5);
  EXPECT_GT(figure(storm.results, "deflection.fraction"), 0.3);
  double extra_hops = 0;
  for (const PacketRow& packet : storm.packets)
    extra_hops += packet.hops - std::popcount(packet.from ^ packet.to);
  EXPECT_EQ(extra_hops,
            2 * figure(storm.results, "deflection.count"));  // on a cube, a step back and one forward
}

TEST(Deflection, RandomFabricsDrainRepeatAndExplainEveryCycleOrAreRefused) {
  const Folder folder;
  unsigned ran = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Json json = RandomScenario(seed).whole(true);
    json["router"] = {{"switching", "deflection"}, {"pipeline", json["router"]["pipeline"]}};
    json["routing"]["algorithm"] = "minimal";
    SCOPED_TRACE(json.dump());
    try {
      const Json results = simulate(json.dump());
      EXPECT_EQ(results["status"], "ok");
      EXPECT_EQ(figure(results, "packets.delivered") + figure(results, "packets.unroutable"),
                figure(results, "packets.created"));
      EXPECT_EQ(simulate(json_text(results["scenario"]), {"run.build_order=reverse"})["fingerprint"],
                results["fingerprint"]);
      if (results["slowest_packet"].is_null()) continue;
      folder.write("s.yaml", json.dump());
      const Json explained =
          Json::parse(folder.run("flitwave explain s.yaml --packet slowest --json - --waves w.vcd").out);
      Cycle sum = 0;
      for (const Json& cycles : explained["breakdown"]) sum += cycles.get<Cycle>();
      EXPECT_EQ(sum, results["latency"]["max"]);
      ++ran;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("more links in than out"));
    }
  }
  EXPECT_GT(ran, 20);
  EXPECT_THAT(folder.read("w.vcd"), HasSubstr("in_deflected"));
}

TEST(Schemes, WhatCannotApplyIsRefused) {
  for (const auto& [settings, words] : std::vector<std::pair<Settings, std::string>>{
           {{"router={switching: deflection, vcs: 2}"}, "does not apply to a deflection switch"},
           {{"router.switching=deflection", "routing.algorithm=ugal"}, "needs minimal routing"},
           {{"router.switching=deflection", "faults={links: [[0, 1]], reroute: false}"},
            "must know of the faults"},
           {{"traffic={load: 0.1, initial_delay: 5}"}, "only to a batch"},
           {{"traffic={segments: 2}"}, "not a collective"},
           {{"traffic={collective: broadcast, load: 0.1}"}, "does not apply to the broadcast collective"},
           {{"traffic={collective: broadcast, message_flits: 4, segments: 5}"}, "cannot have 5 segments"},
           {{"traffic={collective: broadcast, message_flits: 70000}"}, "needs 2 segments"},
           {{"traffic={collective: all_to_all}", "topology.terminals_per_router=2"},
            "terminals_per_router: 3"},
           {{"traffic={collective: all_to_all}", "routing.algorithm=valiant"}, "needs minimal routing"},
           {{"traffic={collective: all_to_all}", "faults.routers=[0]"}, "a schedule cannot go round faults"},
           {{"traffic={collective: dispersal, pieces: 256}"}, "from 1 to 255"}}) {
    const auto load = [given = settings] { parse_scenario(on_cube(3, ""), "s.yaml", given); };
    EXPECT_THAT(load, testing::ThrowsMessage<InputError>(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace flitwave::theory_test
