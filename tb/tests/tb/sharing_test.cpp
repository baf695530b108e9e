// The options by which packets share what they otherwise own: classes' VCs, a terminal's link, an output's
// FIFO.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/analysis/analysis.hpp"
#include "support/refusals.hpp"

namespace flitwave::sharing_test {
namespace {

using testing::ElementsAre;

const std::string kRouter = "topology: {kind: single_router, terminals_per_router: 4}\n";
const std::string kBrief = "run: {warmup: 500, measure: 3000, drain: false}\n";

std::string flood(const char* name, TerminalId from, TerminalId to, unsigned flits) {
  return fmt::format(
      "{{name: {0}, class: {0}, load: 1, packet_flits: {1}, sources: [{2}], pattern: hotspot, "
      "hotspots: [{3}], hotspot_share: 1}}",
      name, flits, from, to);
}

TEST(ListedVcs, AreTheOnlyOnesThatAClassUses) {
  // An input VC idles for two cycles between packets, so each carries a third of a flit a cycle.
  for (const auto& [vcs, count] : {std::pair{"[2]", 1}, {"[0, 3]", 2}, {"all", 3}}) {
    const Json results = simulate(
        fmt::format("{}{}router: {{vcs: 4, classes: [{{name: a, vcs: {}}}]}}\ntraffic: {{flows: [{}]}}",
                    kRouter, kBrief, vcs, flood("a", 0, 1, 1)));
    EXPECT_NEAR(figure(results, "flows.a.throughput.accepted"), count / 3.0, 0.002) << vcs;
  }
}

TEST(ListedVcs, GoToTheMoreUrgentClassUnlessTheAllocatorIsIslip) {
  const std::string text = fmt::format(
      "{}{}router: {{vcs: 4, classes: [{{name: a, vcs: all}}, {{name: b, priority: 1, vcs: all}}]}}\n"
      "traffic: {{flows: [{}, {}]}}",
      kRouter, kBrief, flood("a", 0, 2, 4), flood("b", 1, 2, 4));
  for (const auto& [setting, share] : {std::pair{"router.switch_allocator=separable_input_first", 1.0},
                                       {"router.switch_allocator=wavefront", 1.0},
                                       {"router.queueing=virtual_output", 1.0},
                                       {"router.classes.1.priority=0", 0.5}}) {
    EXPECT_NEAR(
        figure(simulate(text, {setting, "traffic.flows.1.packet_flits=1", "traffic.flows.0.packet_flits=1"}),
               "flows.b.throughput.accepted"),
        share, 0.02)
        << setting;
  }
  const Settings islip{"router.switch_allocator=islip", "router.vc_allocator=islip"};
  EXPECT_NEAR(figure(simulate(text, islip), "flows.b.throughput.accepted"), 0.5, 0.02);
}

TEST(ListedVcs, AreRefusedWhereTheyCannotServe) {
  expect_refused(
      "topology: {kind: torus, shape: [5]}\n",
      {{"router: {classes: ^[{name: a, vcs: all}, {name: b}]}", "every class must list its vcs"},
       {"router: {classes: ^[{name: a, reply_vcs: all}]}", "every class must list its vcs"},
       {"router: {vcs: 4, classes: ^[{name: a, vcs: [0, 4]}]}", "lists VC 4, but the router has only 0 to 3"},
       {"router: {classes: ^[{name: a, vcs: [1]}]}", "needs at least 2 VCs for class 'a', found 1"},
       {"router: {classes: ^[{name: a, vcs: [0, 1]}, {name: b, vcs: [1, 2]}]}",
        "the same or have no VC in common"},
       {"router: {classes: [{name: a, vcs: ^[1, 1]}]}", "VC 1 is listed twice"},
       {"router: {classes: [{name: a, vcs: ^2}]}", "a list of VCs"},
       {"router: {arbiter: ^age, classes: [{name: a, vcs: all}, {name: b, vcs: all, priority: 1}]}",
        "not both"}});
  const Scenario shared = parse_scenario(
      "topology: {kind: torus, shape: [5]}\nrouter: {classes: [{name: a, vcs: [4, 5]}, {name: b, vcs: [4, "
      "5]}]}",
      "s.yaml");
  EXPECT_EQ(shared.fabric.router.vcs, 6);
  EXPECT_EQ(analyze(shared.fabric, shared.traffic, {})["deadlock_free"], true);
  EXPECT_EQ(resolved(shared.resolved.dump()), shared.resolved);
}

TEST(InjectionByPacket, FinishesOnePacketBeforeTheNext) {
  const std::string text =
      kRouter +
      "router: {classes: [{name: a}, {name: b, priority: 1}]}\n"
      "traffic: {packets: [{from: 0, to: 1, flits: 8, class: a}, {at: 1, from: 0, to: 2, "
      "class: a}, {at: 2, from: 0, to: 3, class: b}]}";
  const auto injected = [&](const char* injection) {
    std::vector<Cycle> cycles(3);
    for (const PacketRow& packet :
         simulate_logged(text, {fmt::format("router.injection={}", injection)}).packets)
      cycles.at(packet.to - 1) = packet.injected;
    return cycles;
  };
  EXPECT_THAT(injected("interleaved"), ElementsAre(0, 8 + 4, 2));
  EXPECT_THAT(injected("by_packet"), ElementsAre(0, 8 + 4, 8));
}

TEST(InjectionByPacket, SendsAReplyACycleAfterItsCreationAndBeforeAnyRequest) {
  // The request arrives in cycle 7, while terminal 1 sends the first of its own packets, from cycle 0 on.
  for (const auto& [flits, injected] : {std::pair{2, 8}, {7, 14}, {10, 10}}) {
    const LoggedRun run = simulate_logged(fmt::format(
        "{}router: {{injection: by_packet, vcs: 8}}\ntraffic: {{flows: [{{sources: [0], "
        "packets_per_terminal: 1, packet_flits: 1, "
        "pattern: map, map: [1, 2, 2, 2], reply: {{flits: 3}}}}, {{sources: [1], packets_per_terminal: 3, "
        "packet_flits: {}, pattern: map, map: [1, 2, 2, 2]}}]}}",
        kRouter, flits));
    const auto reply = std::ranges::find(run.packets, 3, &PacketRow::flits);
    ASSERT_NE(reply, run.packets.end());
    EXPECT_EQ(reply->at, 7);
    EXPECT_EQ(reply->injected, injected) << flits;
  }
}

TEST(OutputFifo, WithoutASpeedupIsTheInputQueuedSwitch) {
  const std::string text = "topology: {kind: mesh, shape: [3, 3]}\ntraffic: {load: 0.35}\n" + kBrief;
  for (const std::string router :
       {"vcs: 2, buffer_flits: 3", "buffer_flits: 2, shared_flits: 4, speculative: true",
        "wait_for_tail_credit: true, buffer_flits: 4, switching: virtual_cut_through"}) {
    const Json plain = simulate(text, {fmt::format("router={{{}}}", router)});
    for (const char* flits : {"1", "unlimited"}) {
      const std::string fifo =
          fmt::format("router={{{}, queueing: combined, output_fifo_flits: {}}}", router, flits);
      EXPECT_EQ(simulate(text, {fifo})["latency"], plain["latency"]) << fifo;
    }
  }
}

TEST(OutputFifo, HoldsNoMoreThanItsLimitAndTheFlitsThatAreCrossing) {
  const std::string text =
      kRouter + kBrief +
      "router: {queueing: combined, speedup: 2, buffer_flits: 64}\n"
      "traffic: {load: 1, packet_flits: 64, pattern: hotspot, hotspots: [0], hotspot_share: 1}";
  const auto held = [&](const char* flits) {
    const Json results = simulate(text, {fmt::format("router.output_fifo_flits={}", flits)});
    EXPECT_NEAR(figure(results, "throughput.accepted"), 0.25, 0.001) << flits;
    return figure(results, "output_occupancy.max");
  };
  EXPECT_LE(held("4"), 4 + 2);
  EXPECT_GT(held("unlimited"), 64);
  expect_refused(kRouter, {{"router: {^output_fifo_flits: 4}", "needs queueing: combined"},
                           {"router: {queueing: combined, output_fifo_flits: 4, output_buffer_flits: ^4}",
                            "leave one out"}});
}

TEST(OutputFifo, LeavesADeadlockToBeFoundWithItsRing) {
  const Json results = simulate(
      "topology: {kind: torus, shape: [5]}\nrouting: {allow_deadlock: true}\n"
      "traffic: {pattern: tornado, packets_per_terminal: 4, packet_flits: 16}\n"
      "router: {vcs: 1, buffer_flits: 2, queueing: combined, speedup: 2, output_fifo_flits: unlimited}");
  ASSERT_EQ(results["status"], "deadlock");
  EXPECT_EQ(results["deadlock"]["cycle"].size(),
            2 * 5);  // each packet's head, and the rest of it a router before
}

TEST(FixedLanes, LeaveOneVcForEachHopOfADragonfly) {
  const std::string text =
      kBrief +
      "topology: {kind: dragonfly, routers_per_group: 2, global_links: 1}\nrouter: {vcs: 3, pipeline: "
      "{route: 0, vc_alloc: 0}, buffer_flits: 1}\n"
      "traffic: {sources: [0], load: 1, packet_flits: 1, pattern: hotspot, hotspot_share: 1}";
  // With one buffer, each VC carries a flit in each credit loop of 5 cycles.
  for (const TerminalId to : {0, 1, 3}) {
    const auto carried = [&](bool fixed) {
      const Settings settings{fmt::format("traffic.hotspots=[{}]", to),
                              fmt::format("topology.fixed_lanes={}", fixed)};
      return 6 * figure(simulate(text, settings), "throughput.accepted");
    };
    EXPECT_NEAR(carried(true), 1 / 5.0, 0.002) << to;
    EXPECT_GT(carried(false), 2 / 5.0) << to;
  }
}

}  // namespace
}  // namespace flitwave::sharing_test
