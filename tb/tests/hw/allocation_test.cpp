// VC and switch allocation, without the kernel.
#include <set>

#include <gmock/gmock.h>

#include "flitwave/hw/blocks/switch_allocator.hpp"
#include "flitwave/hw/blocks/vc_allocator.hpp"

namespace flitwave::allocation_test {
namespace {

using testing::ElementsAre;

AllocatorKind allocator_named(std::string_view name) {
  return std::ranges::find(kAllocators, name, &Named<AllocatorKind>::name)->value;
}

/// A packet that is wholly in its buffer and routed. Its name is one letter.
struct Waiting {
  char name;
  Port port;
  Vc vc;
  Port output;
  FlitCount flits = 50;
  Cycle created = 0;
  VcMask allowed = ~VcMask{0};
};

/// The allocators of a switch whose credits never come back.
struct Core {
  explicit Core(const RouterParams& router, FlitCount downstream = 100, Port ports = 3)
      : params(router),
        inputs(std::vector<FlitCount>(ports, 100), params.vcs, 0),
        credits(std::vector<FlitCount>(ports, downstream), params) {}

  void add(const std::vector<Waiting>& waiting) {
    for (const Waiting& each : waiting) {
      const PacketSlot slot = packets.add(
          {.id = static_cast<PacketId>(each.name), .created = each.created, .flits = each.flits}, {});
      InputVc& vc = inputs[inputs.index_of(each.port, each.vc)];
      for (std::uint16_t index = 0; index < each.flits; ++index) {
        EXPECT_TRUE(inputs.push(vc, {slot, index, each.vc, flit_kind(index, each.flits)}, now));
      }
      inputs.set_route(vc, each.output, each.allowed, now, 0);
    }
  }

  /// The packets that move in each cycle, in alphabetical order, or "-"; a space separates the cycles.
  std::string run(int cycles) {
    std::string moves;
    for (int cycle = 0; cycle < cycles; ++cycle, ++now) {
      const Datapath path{inputs, credits, packets, now};
      vc_allocator.allocate(path, stalls);
      std::string moved;
      for (const Crossing& grant : switch_allocator.allocate(path, stalls)) {
        InputVc& vc = inputs[grant.index];
        moved += static_cast<char>(path.message_at(vc).id);
        const bool tail = vc.front_flit().tail();
        credits.send(vc.output, vc.output_vc, tail);
        inputs.pop(vc, tail, now);
      }
      inputs.end_cycle();
      std::ranges::sort(moved);
      moves += (cycle == 0 ? "" : " ") + (moved.empty() ? "-" : moved);
    }
    return moves;
  }

  const InputVc& vc_at(Port port, Vc vc) const { return inputs[inputs.index_of(port, vc)]; }

  RouterParams params;
  InputBuffers inputs;
  CreditCounters credits;
  AllocationScratch scratch;
  VcAllocator vc_allocator{credits.ports(), params, scratch};
  SwitchAllocator switch_allocator{credits.ports(), params, scratch};
  PacketPool packets;
  Stalls stalls;
  Cycle now = 100;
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
    for (const Port port : {0, 1, 2}) {
      const InputVc& vc = core.vc_at(port, 0);
      if (vc.state != VcState::active) continue;
      won.insert(vc.output_vc);
      EXPECT_EQ(core.credits.free_vcs(1) & bit(vc.output_vc), 0);
    }
    EXPECT_THAT(won, ElementsAre(1, 3)) << name;
    const std::uint64_t stalled = core.stalls.no_vc;
    core.run(5);
    EXPECT_EQ(core.stalls.no_vc, stalled + 5);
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
  EXPECT_TRUE(core.credits.receive(2, 0));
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

TEST(SwitchAllocator, TheShortCutsGrantJustWhatTheGeneralAllocatorWould) {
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
      const auto outcome = [&](const RouterParams& params) {
        Core core(params, credits, ports);
        core.add(waiting);
        const std::string moved = core.run(60);
        return std::tuple(moved, core.stalls.no_vc, core.stalls.no_credit, core.stalls.lost_switch);
      };
      for (const ArbiterKind arbiter : {ArbiterKind::round_robin, ArbiterKind::age}) {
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
  EXPECT_EQ(core.stalls.no_vc, 0);
  EXPECT_EQ(core.stalls.lost_switch, 3);
  EXPECT_EQ(core.stalls.no_credit, 3 + 2);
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
    EXPECT_EQ(core.stalls.lost_switch, 1);
  }
}

TEST(Speculation, AGrantIsWastedOnAHeadThatWonNoVc) {
  Core core({.vcs = 2, .speculative = true});
  core.add({{'a', 0, 0, 2, 1, 0, 0b10}});
  EXPECT_EQ(core.run(1), "a");  // the arbiter of the switch now favours port 1, and that of VC 0 still port 0
  core.add({{'b', 0, 0, 2, 1, 0, 0b01}, {'c', 1, 0, 2, 1, 0, 0b01}});
  EXPECT_EQ(core.run(3), "- b c");
}

}  // namespace
}  // namespace flitwave::allocation_test
