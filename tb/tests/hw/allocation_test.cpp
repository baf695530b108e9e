// The core of the input-queued switch, and so its VC and switch allocation, without the kernel.
#include <set>

#include <gmock/gmock.h>

#include "flitwave/hw/input_queued/input_queued_core.hpp"
#include "models/helpers.hpp"

namespace flitwave::allocation_test {
namespace {

using testing::ElementsAre;

AllocatorKind allocator_named(std::string_view name) {
  return std::ranges::find(kAllocators, name, &Named<AllocatorKind>::name)->value;
}

/// A packet that is wholly in its buffer. Its name is one letter.
struct Waiting {
  char name;
  Port port;
  Vc vc;
  Port output;
  FlitCount flits = 50;
  Cycle created = 0;
  VcMask allowed = ~VcMask{0};  // output VCs
};

/// Has a class for each VC, and reads a packet's output and allowed VCs from the number of its destination.
struct ScriptedRouting final : Routing {
  explicit ScriptedRouting(unsigned vcs)
      : Routing(cube_of(1), {}, {.vc_classes = static_cast<VcClass>(vcs)}) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    routes.push_back(
        {.hop = {.port = static_cast<Port>(query.target % kMaxPorts)}, .classes = query.target / kMaxPorts});
  }
};

RouterParams with_lookahead(RouterParams params) {
  params.pipeline.route = 0;
  return params;
}

/// A core that routes a head as it arrives, and whose credits never come back.
template <Width kWidth = Width::one_word>
struct Core {
  explicit Core(const RouterParams& router, FlitCount downstream = 100, Port ports = 3)
      : config(std::make_shared<ScriptedRouting>(router.vcs), with_lookahead(router), 1),
        core({0, config, packets, workspace, std::vector<FlitCount>(ports, 100),
              std::vector(ports, downstream)}) {
    for (Port port = 0; port < ports; ++port)
      core.connect(port, nullptr, {credit_line, upstream}, {flit_line, nullptr});
  }

  void add(const std::vector<Waiting>& waiting) {
    for (const Waiting& each : waiting) {
      const auto target =
          static_cast<RouterId>((each.allowed & bit_range(0, config.router.vcs)) * kMaxPorts + each.output);
      const PacketSlot slot =
          packets.add({.id = static_cast<PacketId>(each.name), .created = each.created, .flits = each.flits},
                      {target, 0});
      for (std::uint16_t index = 0; index < each.flits; ++index) {
        EXPECT_TRUE(core.receive_flit(core.inlet(each.port),
                                      {slot, index, each.vc, flit_kind(index, each.flits)}, now));
      }
    }
  }

  /// The packets that move in each cycle, in alphabetical order, or "-"; a space separates the cycles.
  std::string run(int cycles) {
    std::string moves;
    for (int cycle = 0; cycle < cycles; ++cycle) {
      core.step(now++);
      std::string moved;
      credit_line.advance([](auto /*credits*/) {});
      flit_line.advance([&](std::span<const FlitArrival> arrivals) {
        for (const FlitArrival& arrival : arrivals)
          moved += static_cast<char>(packets[arrival.flit.packet].message.id);
      });
      std::ranges::sort(moved);
      moves += (cycle == 0 ? "" : " ") + (moved.empty() ? "-" : moved);
    }
    return moves;
  }

  std::vector<QueueState> queues() const {
    std::vector<QueueState> listed;
    core.inspector().list_queues(now, listed);
    return listed;
  }

  Cycle now = 100;
  FlitLine flit_line{now, 1};
  CreditLine credit_line{now, 1};
  std::array<CreditCounter, kMaxVcs> upstream_vcs;
  CreditTarget upstream{upstream_vcs.data()};
  FabricConfig config;
  PacketPool packets;
  Workspace workspace{*config.routing};
  InputQueuedCore<kWidth> core;
  Stalls stalls() const { return core.counters(0).stalls; }
};

std::string moves(const RouterParams& params, const std::vector<Waiting>& waiting, int cycles) {
  Core core(params);
  core.add(waiting);
  return core.run(cycles);
}

TEST(VcAllocator, GivesEachHeadItsOwnAllowedVcAndCountsThoseLeftOut) {
  for (const auto& [name, kind] : kAllocators) {
    Core core({.vc_allocator = kind});
    for (const Port port : {0, 1, 2}) core.add({{'a', port, 0, 1, 50, 0, 0b1010}});
    core.run(2);
    std::multiset<Vc> won;
    for (const QueueState& queue : core.queues()) {
      if (queue.output_vc) won.insert(*queue.output_vc);
    }
    EXPECT_EQ(core.core.credits().free_vcs(1), 0b0101);
    EXPECT_THAT(won, ElementsAre(1, 3)) << name;
    const std::uint64_t stalled = core.stalls().no_vc;
    core.run(5);
    EXPECT_EQ(core.stalls().no_vc, stalled + 5);
  }
}

TEST(VcAllocator, AHeadWaitsOutTheStageAndThenForTheTailAhead) {
  const std::vector<Waiting> two{{'a', 0, 0, 2, 2}, {'b', 1, 0, 2, 2}};
  EXPECT_EQ(moves({.vcs = 1, .pipeline = {.vc_alloc = 0}}, two, 4), "a a b b");
  EXPECT_EQ(moves({.vcs = 1}, two, 6), "- a a - b b");
  EXPECT_EQ(moves({.vcs = 1, .pipeline = {.vc_alloc = 2}}, two, 8), "- - a a - - b b");
  EXPECT_EQ(moves({.vcs = 1, .wait_for_tail_credit = true}, two, 6), "- a a - - -");
}

TEST(VcAllocator, AgeServesTheOldestHeadFirst) {
  EXPECT_EQ(moves({.vcs = 1, .arbiter = ArbiterKind::age},
                  {{'a', 0, 0, 2, 1, 30}, {'b', 1, 0, 2, 1, 10}, {'c', 2, 0, 2, 1, 20}}, 6),
            "- b - c - a");
}

TEST(VcAllocator, CutThroughWaitsForRoomForTheWholePacket) {
  Core core({.switching = Switching::virtual_cut_through, .vcs = 1}, 4);
  core.add({{'a', 0, 0, 2, 3}, {'b', 1, 0, 2, 2}});
  EXPECT_EQ(core.run(7), "- a a a - - -");
  EXPECT_TRUE(core.core.receive_credit(2, 0));
  EXPECT_EQ(core.run(3), "- b b");
}

TEST(VcAllocator, TwoPacketsAreNotPromisedTheSameSharedRoom) {
  Core core({.switching = Switching::virtual_cut_through, .vcs = 2, .shared_flits = 2}, 1);
  core.add({{'a', 0, 0, 2, 3, 0, 0b01}, {'b', 1, 0, 2, 3, 0, 0b10}});
  EXPECT_THAT(core.run(6), testing::AnyOf("- a a a - -", "- b b b - -"));
}

// Each packet has a VC of its own on offer, so all of them are active from the first cycle.
constexpr Waiting eager(char name, Port port, Vc vc, Port output, FlitCount flits = 50, Cycle created = 0) {
  return {name, port, vc, output, flits, created, bit(name - 'a')};
}

TEST(SwitchAllocator, TwoBackloggedVcsShareAnOutputEqually) {
  for (const ArbiterKind arbiter : {ArbiterKind::round_robin, ArbiterKind::matrix, ArbiterKind::age}) {
    for (const char* name : {"separable_input_first", "separable_output_first", "islip"}) {
      for (const Port second_port : {0, 1}) {
        EXPECT_THAT(moves({.switch_allocator = allocator_named(name), .arbiter = arbiter},
                          {eager('a', 0, 0, 2), eager('b', second_port, 3, 2)}, 7),
                    testing::AnyOf("- a b a b a b", "- b a b a b a"))
            << name;
      }
    }
  }
}

TEST(SwitchAllocator, AnInputRotatesOverOutputsAndThenOverTheirVcs) {
  EXPECT_EQ(moves({}, {eager('a', 0, 0, 1), eager('b', 0, 1, 1), eager('c', 0, 2, 2)}, 9),
            "- a c b c a c b c");
}

TEST(SwitchAllocator, SpeedUpLetsVcsOnDifferentCrossbarInputsMoveTogether) {
  const std::vector<Waiting> three{eager('a', 0, 0, 0), eager('b', 0, 1, 1), eager('c', 0, 2, 2)};
  EXPECT_EQ(moves({}, three, 4), "- a b c");
  EXPECT_EQ(moves({.input_speedup = 2}, three, 4), "- ab bc ab");
  EXPECT_EQ(moves({.input_speedup = 64}, three, 3), "- abc abc");
}

TEST(SwitchAllocator, AgeServesTheOldestPacketAcrossPortsAndVcs) {
  EXPECT_EQ(moves({.arbiter = ArbiterKind::age},
                  {eager('a', 0, 0, 2, 2, 30), eager('b', 0, 1, 2, 2, 10), eager('c', 1, 0, 2, 2, 20)}, 7),
            "- b b c c a a");
}

TEST(SwitchAllocator, TheShortCutsGrantJustWhatTheGeneralAllocatorWouldWhetherOrNotObserved) {
  constexpr AllocatorKind kGeneral{
      [](const AllocatorParams& params, AllocatorScratch& scratch) -> std::unique_ptr<Allocator> {
        struct Closed final : Allocator {
          std::size_t allocate(std::span<Request> requests) override { return inner->allocate(requests); }
          void reset() override { inner->reset(); }
          std::unique_ptr<Allocator> inner;
        };
        auto closed = std::make_unique<Closed>();
        closed->inner = make_input_first_allocator(params, scratch);
        return closed;
      }};
  Random random(1, Purpose::arrivals, 0);
  // Outputs that are 64 apart share a bit in the tests for rivals, and port 255 is where pointers wrap.
  for (const std::array<Port, 4> used :
       {std::array<Port, 4>{0, 1, 2, 3}, {1, 2, 65, 129}, {0, 63, 191, 255}}) {
    const auto ports = static_cast<Port>(used.back() + 1);
    for (int trial = 0; trial < (ports == 4 ? 100 : 12); ++trial) {
      std::vector<Waiting> waiting;
      for (std::uint16_t index = 0; index < 4 * 4; ++index) {
        if (random.below(3) == 0) continue;
        waiting.push_back({static_cast<char>('a' + index), used[index / 4], static_cast<Vc>(index % 4),
                           used[random.below(4)], 1 + random.below(6), random.below(3),
                           1 + random.below(15)});
      }
      const FlitCount credits = trial % 2 == 0 ? 100 : 5;
      const auto outcome = [&](const RouterParams& params, bool observed = false) {
        Core<Width::any> core(params, credits, ports);
        SwitchObserver observer;
        if (observed) core.core.add_observer(observer);
        core.add(waiting);
        const std::string moved = core.run(60);
        return std::tuple(moved, core.stalls().no_vc, core.stalls().no_credit, core.stalls().lost_switch);
      };
      for (const ArbiterKind arbiter : {ArbiterKind::round_robin, ArbiterKind::age}) {
        ASSERT_EQ(outcome({.arbiter = arbiter}), outcome({.arbiter = arbiter}, true));
        ASSERT_EQ(outcome({.arbiter = arbiter}),
                  outcome({.vc_allocator = kGeneral, .switch_allocator = kGeneral, .arbiter = arbiter}));
      }
    }
  }
}

TEST(SwitchAllocator, CountsEachStallByItsCause) {
  Core core({}, 2);
  core.add({eager('a', 0, 0, 2), eager('b', 1, 0, 2)});
  EXPECT_EQ(core.run(7), "- a b a b - -");
  EXPECT_EQ(core.stalls().no_vc, 0);
  EXPECT_EQ(core.stalls().lost_switch, 3);
  EXPECT_EQ(core.stalls().no_credit, 3 + 2);
}

TEST(SwitchAllocator, AHoldKeepsBothPortsUntilTheTail) {
  EXPECT_EQ(moves({.hold_switch = true}, {eager('a', 0, 0, 2, 3), eager('b', 1, 0, 2, 3)}, 7),
            "- a a a b b b");
  EXPECT_EQ(moves({.hold_switch = true}, {eager('a', 0, 0, 1, 3), eager('b', 0, 1, 2, 3)}, 7),
            "- a a a b b b");
}

TEST(SwitchAllocator, AHoldEndsWhenTheCreditsRunOut) {
  Core core({.hold_switch = true}, 2);
  core.add({eager('a', 0, 0, 2), eager('b', 1, 0, 2)});
  EXPECT_EQ(core.run(6), "- a a - b b");
}

TEST(SwitchAllocator, EveryVcOfASwitchCanBeHeldAtOnce) {
  EXPECT_EQ(moves({.vcs = 1, .hold_switch = true}, {{'a', 0, 0, 1}, {'b', 1, 0, 2}, {'c', 2, 0, 0}}, 4),
            "- abc abc abc");
}

TEST(Speculation, SavesTheHeadACycle) {
  EXPECT_EQ(moves({.speculative = true}, {{'a', 0, 0, 2, 2}}, 3), "a a -");
}

TEST(Speculation, YieldsToAPacketUnderWayExceptInIslip) {
  for (const auto& [name, kind] : kAllocators) {
    Core core({.switch_allocator = kind, .speculative = true});
    core.add({eager('a', 0, 0, 2)});
    EXPECT_EQ(core.run(1), "a");
    core.add({eager('b', 1, 0, 2)});
    EXPECT_EQ(core.run(1), name == "islip" ? "b" : "a") << name;
    EXPECT_EQ(core.stalls().lost_switch, 1);
  }
}

TEST(Speculation, AGrantIsWastedOnAHeadThatWonNoVc) {
  Core core({.vcs = 2, .speculative = true});
  core.add({{'a', 0, 0, 2, 1, 0, 0b10}});
  EXPECT_EQ(core.run(1), "a");  // the arbiter of the switch now favours port 1, and that of VC 0 still port 0
  core.add({{'b', 0, 0, 2, 1, 0, 0b01}, {'c', 1, 0, 2, 1, 0, 0b01}});
  EXPECT_EQ(core.run(3), "- b c");
}

TEST(Speculation, ObserversHearOfTheBidsThatWereMadeEvenInVain) {
  struct Bids final : SwitchObserver {
    void vcs_requested(RouterId /*router*/, std::span<const Bid> bids) override { note('V', bids); }
    void switch_requested(RouterId /*router*/, std::span<const Bid> bids) override { note('S', bids); }
    void note(char stage, std::span<const Bid> bids) {
      for (const Bid& bid : bids)
        heard.push_back(stage + std::to_string(bid.crossing.input) + (bid.speculative ? "?" : ""));
    }
    std::vector<std::string> heard;
  } bids;
  Core core({.vcs = 1, .speculative = true});
  core.core.add_observer(bids);
  core.add({{'a', 0, 0, 2, 2}, {'b', 1, 0, 2, 1}});
  EXPECT_EQ(core.run(3), "a a b");
  // In the second cycle no VC is free, so the head at port 1 has nothing to ask for.
  EXPECT_THAT(bids.heard, ElementsAre("V0", "V1", "S0?", "S1?", "S0", "V1", "S1?"));
}

TEST(Queues, SayWhatTheyWaitFor) {
  using Kind = Dependency::Kind;
  Core core({.vcs = 1}, 2);
  core.add({{'a', 0, 0, 2}, {'b', 1, 0, 2}});
  EXPECT_EQ(core.run(4), "- a a -");
  const std::vector<QueueState> queues = core.queues();
  ASSERT_EQ(queues.size(), 2);
  EXPECT_TRUE(queues[0].blocked && queues[0].activity == Activity::no_credit && queues[0].flits == 48);
  EXPECT_THAT(queues[0].waits_for, ElementsAre(testing::FieldsAre(Kind::downstream, 2, 0, 2, 0)));
  EXPECT_TRUE(queues[1].blocked && queues[1].activity == Activity::no_vc);
  EXPECT_THAT(queues[1].waits_for, ElementsAre(testing::FieldsAre(Kind::holder, 0, 0, 0, 2)));
}

}  // namespace
}  // namespace flitwave::allocation_test
