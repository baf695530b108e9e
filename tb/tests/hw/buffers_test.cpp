// The blocks of a switch that keep its state, without the kernel.
#include <deque>
#include <set>

#include <gmock/gmock.h>

#include "flitwave/hw/blocks/congestion_meter.hpp"
#include "flitwave/hw/blocks/crossbar.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "models/helpers.hpp"

namespace flitwave::buffers_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Depths = std::vector<FlitCount>;

auto fails(Check check, Port port) {
  return testing::Throws<CheckError>(
      testing::AllOf(testing::Field(&CheckError::check, check), testing::Field(&CheckError::port, port)));
}

std::vector<VcIndex> members(const WorkSets& sets, VcState state) {
  std::vector<VcIndex> all;
  sets.for_each(state, [&](VcIndex index) { all.push_back(index); });
  return all;
}

std::vector<VcIndex> listed(const std::set<VcIndex>& twin) { return {twin.begin(), twin.end()}; }

TEST(WorkSets, MatchASetAtAnyWidthAndPassOverARestingVcForACycle) {
  Random random = seeded();
  for (const unsigned size : {1U, 64U, 65U, 200U, kMaxPorts * kMaxVcs}) {
    WorkSets sets(size);
    std::set<VcIndex> twin;
    for (int step = 0; step < 100; ++step) {
      const VcIndex removed = random.below(size);
      if (twin.erase(removed) > 0) sets.flit_left(removed, true, false);
      const VcIndex added = step == 99 ? size - 1 : random.below(size);
      sets.flit_came(added);
      twin.insert(added);
      ASSERT_EQ(members(sets, VcState::idle), listed(twin));
    }

    sets.for_each(VcState::idle, [&](VcIndex index) { sets.got_route(index, true); });
    EXPECT_THAT(members(sets, VcState::idle), IsEmpty());
    EXPECT_FALSE(sets.any(VcState::routed));
    EXPECT_TRUE(sets.end_cycle());
    EXPECT_EQ(members(sets, VcState::routed), listed(twin));
    sets.clear();
    EXPECT_FALSE(sets.end_cycle());
  }
}

TEST(WorkSets, ExamineASenderUntilItIsCertain) {
  for (const unsigned size : {4U, 200U}) {
    WorkSets sets(size);
    const VcIndex doubted = size - 1;
    for (const VcIndex index : {VcIndex{0}, doubted}) {
      sets.flit_came(index);
      sets.got_route(index, false);
      sets.got_output_vc(index, false);
      sets.doubt_if(index, index == doubted);
    }
    const auto senders_if = [&](Readiness found) {
      std::vector<VcIndex> senders;
      sets.for_each_sender([&](std::size_t) { return found; },
                           [&](VcIndex index) { senders.push_back(index); });
      return senders;
    };
    EXPECT_THAT(senders_if(Readiness::this_cycle), ElementsAre(0, doubted));
    EXPECT_THAT(senders_if(Readiness::blocked), ElementsAre(0));
    EXPECT_THAT(senders_if(Readiness::certain), ElementsAre(0, doubted));
    EXPECT_THAT(senders_if(Readiness::blocked), ElementsAre(0, doubted));
  }
}

TEST(DelayLine, DeliversEachEntryOnTimeAndInOrderAsItsRingWrapsAndGrows) {
  Random random = seeded();
  for (const auto& [delay, booked] : {std::pair{1, 0}, {3, 0}, {40, 0}, {1, 30}, {3, 1}, {40, 30}}) {
    Cycle now = 0;
    DelayLine<int> line(now, delay);
    line.book(booked);
    std::deque<std::pair<Cycle, int>> twin;
    for (int posted = 0; now < 1000;) {
      ++now;
      line.advance([&](std::span<const int> due) {
        for (const int entry : due) {
          ASSERT_EQ(std::pair(now, entry), twin.at(0));
          twin.pop_front();
        }
      });
      ASSERT_TRUE(twin.empty() ? line.empty() : !line.empty() && twin.front().first > now);
      if (now == 600) {
        line.clear();
        twin.clear();
      }
      int room = booked;
      for (unsigned left = random.below(4) == 0 ? 0 : random.below(1 + now / 15); left > 0; --left) {
        int& entry = random.below(4) != 0 && room-- > 0 ? line.post<Room::booked>() : line.post();
        twin.emplace_back(now + delay, entry = ++posted);
      }
    }
  }
}

/// Takes the flit at the front of a VC, by way of the stages that it has yet to pass.
Flit take_front(InputBuffers& buffers, VcIndex index, Cycle now) {
  static OutputVc downstream;
  InputVc& vc = buffers[index];
  if (vc.state == VcState::idle) buffers.set_route(vc, 0, 1, now, 0);
  if (vc.state == VcState::routed) buffers.set_output_vc(vc, 0, downstream, now, 0);
  const Flit flit = vc.front_flit();
  buffers.pop(vc, flit.tail(), now);
  return flit;
}

TEST(InputBuffers, KeepEachVcInOrderAndCountTheirUse) {
  const Depths depths{3, 1, 5};
  InputBuffers buffers(depths, 2, 0);
  std::vector<std::deque<PacketSlot>> twins(6);
  std::vector<BufferUse> use(3);
  Random random = seeded();
  for (PacketSlot now = 0; now < 3000; ++now) {
    if (now == 1000) {
      buffers.clear_counters(now);
      use.assign(3, {});
    }
    const VcIndex in = random.below(6);
    if (twins[in].size() < depths[in / 2]) {
      EXPECT_TRUE(buffers.push(buffers[in], {.packet = now}, now));
      twins[in].push_back(now);
    }
    const VcIndex out = random.below(6);
    for (Port port = 0; port < 3; ++port) {
      const FlitCount held = twins[2 * port].size() + twins[2 * port + 1].size();
      use[port] = {use[port].flit_cycles + held, std::max(use[port].peak, held)};
    }
    if (!twins[out].empty()) {
      ASSERT_EQ(take_front(buffers, out, now).packet, twins[out].front());
      twins[out].pop_front();
    }
    ASSERT_EQ(buffers.use(now % 3, now + 1).flit_cycles, use[now % 3].flit_cycles);
    ASSERT_EQ(buffers.use(now % 3, now + 1).peak, use[now % 3].peak);
  }
}

TEST(InputBuffers, AVcWaitsForOneStageAtATime) {
  InputBuffers buffers(Depths{4}, 1, 0);
  const auto waits = [&] {
    return std::string(members(buffers.work(), VcState::idle).size(), 'R') +
           std::string(members(buffers.work(), VcState::routed).size(), 'V') +
           std::string(members(buffers.work(), VcState::active).size(), 'S');
  };
  EXPECT_TRUE(buffers.push(buffers[0], {.kind = FlitKind::head}, 0));
  EXPECT_EQ(waits(), "R");
  buffers.set_route(buffers[0], 0, 1, 0, 0);
  EXPECT_EQ(waits(), "V");
  OutputVc downstream;
  buffers.set_output_vc(buffers[0], 0, downstream, 1, 0);
  EXPECT_EQ(waits(), "S");
  buffers.pop(buffers[0], false, 2);
  EXPECT_EQ(waits(), "");
  EXPECT_TRUE(buffers.work().empty());
  EXPECT_TRUE(buffers.push(buffers[0], {.kind = FlitKind::tail}, 3));
  EXPECT_TRUE(buffers.push(buffers[0], {.kind = FlitKind::single}, 4));
  EXPECT_EQ(waits(), "S");
  buffers.pop(buffers[0], true, 4);
  EXPECT_EQ(waits(), "R");
  buffers.reset();
  EXPECT_EQ(waits(), "");
  EXPECT_TRUE(buffers.work().empty());
}

TEST(InputBuffers, OverflowPastAVcsShareOrThePortsOrWhereThereIsNoBuffer) {
  InputBuffers buffers(Depths{2, 0}, 2, 3);
  for (int flit = 0; flit < 2 + 3; ++flit) EXPECT_TRUE(buffers.push(buffers[0], {}, 0));
  EXPECT_FALSE(buffers.push(buffers[0], {}, 0));
  for (int flit = 0; flit < 2; ++flit) EXPECT_TRUE(buffers.push(buffers[1], {}, 0));
  EXPECT_FALSE(buffers.push(buffers[1], {}, 0));
  EXPECT_FALSE(buffers.push(buffers[buffers.index_of(1, 0)], {}, 0));
}

TEST(CreditCounters, AVcBorrowsFromThePoolButNeverFromAnothersReserve) {
  constexpr int kOwn = 2;
  constexpr int kShared = 3;
  CreditCounters credits(Depths{kOwn}, {.vcs = 3, .shared_flits = kShared});
  std::array<int, 3> out{};
  Random random = seeded();
  for (int step = 0; step < 3000; ++step) {
    const Vc vc = random.below(3);
    int pool = kShared;
    for (const int flits : out) pool -= std::max(flits - kOwn, 0);
    const int room = std::max(kOwn - out[vc], 0) + pool;
    ASSERT_EQ(credits.room(0, vc), room);
    ASSERT_EQ(credits.can_send(0, vc), room > 0);
    ASSERT_EQ(credits.borrows(0, vc), out[vc] > kOwn);
    ASSERT_EQ(credits.unreturned(0, vc), out[vc]);
    ASSERT_EQ(credits.unreturned(0), out[0] + out[1] + out[2]);
    if (room > 0 && random.below(2) == 0) {
      credits.send(0, vc, false);
      ++out[vc];
    } else if (out[vc] > 0) {
      EXPECT_TRUE(credits.receive(0, vc));
      --out[vc];
    }
  }
}

TEST(CreditCounters, APromiseKeepsRoomForItsPacketAlone) {
  CreditCounters credits(Depths{1}, {.vcs = 2, .shared_flits = 2});
  credits.promise(0, 0, 3);
  EXPECT_EQ(credits.room(0, 1), 1);
  EXPECT_FALSE(credits.receive(0, 0));
  for (int flit = 0; flit < 3; ++flit) {
    EXPECT_TRUE(credits.can_send(0, 0));
    credits.send(0, 0, flit == 2);
  }
  EXPECT_FALSE(credits.can_send(0, 0));
  for (int flit = 0; flit < 3; ++flit) EXPECT_TRUE(credits.receive(0, 0));
  EXPECT_EQ(credits.room(0, 1), 3);
}

TEST(CreditCounters, AVcIsFreeAfterItsTailOrElseAfterTheTailsCredit) {
  for (const bool wait : {false, true}) {
    CreditCounters credits(Depths{4}, {.vcs = 2, .wait_for_tail_credit = wait});
    credits.acquire(0, 1);
    credits.send(0, 1, false);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), 0b01);
    credits.send(0, 1, false);
    credits.send(0, 1, true);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), wait ? 0b01 : 0b11);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), 0b11);
  }
}

TEST(Checks, CreditUnderflowFiresOnASendWithoutACredit) {
  CreditCounters credits(Depths{0, 1}, {.shared_flits = 1});
  credits.send(1, 0, false);
  credits.send(1, 0, false);
  EXPECT_THAT([&] { credits.send(1, 0, false); }, fails(Check::credit_underflow, 1));
  EXPECT_THAT([&] { credits.send(0, 0, false); }, fails(Check::credit_underflow, 0));
}

TEST(Checks, CrossbarConflictFiresOnTwoGrantsOfOneOutputInACycle) {
  InputBuffers buffers(Depths{2, 2}, 1, 0);
  Cycle now = 0;
  FlitLine line(now, 1);
  line.book(2);
  line.advance([](auto) {});
  OutputVc downstream{.downstream = {.line = &line}};
  for (const VcIndex index : {0, 1}) {
    EXPECT_TRUE(buffers.push(buffers[index], {.kind = FlitKind::single}, 0));
    buffers.set_route(buffers[index], 1, 1, 0, 0);
    buffers.set_output_vc(buffers[index], 0, downstream, 0, 0);
  }
  Crossbar this_cycle;
  this_cycle.traverse(buffers[0]);
  EXPECT_THAT([&] { this_cycle.traverse(buffers[1]); }, fails(Check::crossbar_conflict, 1));
  Crossbar next_cycle;
  next_cycle.traverse(buffers[1]);
  EXPECT_EQ(downstream.flits_sent, 2);
}

InputVc routed_vc(VcIndex index, Port output, FlitCount flits) {
  InputVc vc{{.output = output, .index = index}};
  vc.count = flits;
  vc.state = VcState::routed;
  return vc;
}

TEST(CongestionMeter, CountsTheFlitsOfARoutedPacketThatAreHere) {
  const CreditCounters credits(Depths{8, 8}, {});
  CongestionMeter meter(std::vector<Delay>{5, 5}, 2, CongestionSignal::queued);
  const InputVc growing = routed_vc(0, 1, 2);
  meter.packet_routed(growing, 7, 3);
  EXPECT_EQ(meter.flits(1, credits, 0), 2);
  meter.flit_arrived(growing, {.packet = 7, .kind = FlitKind::tail});
  meter.flit_arrived(growing, {.packet = 8, .kind = FlitKind::head});
  meter.flit_arrived(growing, {.packet = 8, .kind = FlitKind::tail});
  EXPECT_EQ(meter.flits(1, credits, 0), 3);
  meter.packet_routed(routed_vc(1, 0, 6), 9, 4);  // two flits of the next packet are behind it
  EXPECT_EQ(meter.flits(0, credits, 0), 4);
  meter.reset();
  EXPECT_EQ(meter.flits(0, credits, 0), 0);
}

/// Two flits leave in cycles 0 and 1 over a loop of 4. The first's credit is on time, the second's 2 late.
std::vector<FlitCount> readings(CongestionSignal signal) {
  CreditCounters credits(Depths{8}, {});
  CongestionMeter meter(std::vector<Delay>{4}, 1, signal);
  meter.packet_routed(routed_vc(0, 0, 2), 0, 2);
  std::vector<FlitCount> read;
  for (Cycle now = 0; now < 8; ++now) {
    if (now == 0 + 4 || now == 1 + 4 + 2) {
      EXPECT_TRUE(credits.receive(0, 0));
    }
    read.push_back(meter.flits(0, credits, now));
    if (now >= 2) continue;
    credits.send(0, 0, false);
    meter.flit_sent(0, now);
  }
  return read;
}

TEST(CongestionMeter, QueuedCountsOnlyLateCreditsAndCreditsCountsThemAll) {
  EXPECT_THAT(readings(CongestionSignal::queued), ElementsAre(2, 1, 0, 0, 0, 1, 1, 0));
  EXPECT_THAT(readings(CongestionSignal::credits), ElementsAre(2, 2, 2, 2, 1, 1, 1, 0));
}

std::string verdict(const RouterParams& params, MakeRouting* make = make_minimal_routing) {
  return refusal_of([&] { params.validate(*make(grid_of<Torus>({{4}}), {})); });
}

TEST(RouterParams, RefusesOneVcTooFewAndSaysHowManyAreNeeded) {
  EXPECT_THAT(verdict({.vcs = 1}), HasSubstr("at least 2 VCs"));
  EXPECT_EQ(verdict({.vcs = 2}), "accepted");
  for (MakeRouting* make : {make_valiant_routing, make_ugal_routing}) {
    EXPECT_THAT(verdict({.vcs = 3}, make), HasSubstr("at least 4 VCs"));
    EXPECT_THAT(verdict({.vcs = 7, .vc_sets = 2}, make), HasSubstr("at least 8 VCs (4 for each"));
    EXPECT_EQ(verdict({.vcs = 8, .vc_sets = 2}, make), "accepted");
  }
  EXPECT_EQ(verdict({.vcs = 1, .allow_deadlock = true}), "accepted");
  EXPECT_THAT(verdict({.vcs = 0, .allow_deadlock = true}), StartsWith("vcs:"));
  EXPECT_THAT(verdict({.vcs = 1, .vc_sets = 2, .allow_deadlock = true}), StartsWith("vcs:"));
}

TEST(RouterParams, RefusesSizesOutOfRange) {
  EXPECT_EQ(verdict({.vcs = kMaxVcs, .buffer_flits = kMaxFlits}), "accepted");
  EXPECT_THAT(verdict({.vcs = kMaxVcs + 1}), StartsWith("vcs:"));
  EXPECT_THAT(verdict({.vc_sets = 0}), StartsWith("vc_sets:"));
  EXPECT_THAT(verdict({.buffer_flits = 0}), StartsWith("buffer_flits:"));
  EXPECT_THAT(verdict({.buffer_flits = kMaxFlits + 1}), StartsWith("buffer_flits:"));
  EXPECT_THAT(verdict({.shared_flits = kMaxFlits + 1}), StartsWith("shared_flits:"));
  EXPECT_THAT(verdict({.pipeline = {.switch_alloc = 0}}), StartsWith("pipeline:"));
  EXPECT_THAT(verdict({.input_speedup = 0}), StartsWith("input_speedup:"));
  EXPECT_THAT(verdict({.allocator_iterations = 0}), StartsWith("allocator_iterations:"));
}

TEST(RouterParams, WholePacketSwitchingNeedsBuffersThatHoldAPacket) {
  for (const Switching switching : {Switching::virtual_cut_through, Switching::store_and_forward}) {
    EXPECT_THAT(verdict({.switching = switching, .buffer_flits = 19, .longest_packet = 20}),
                HasSubstr("at least 20 flits"));
    EXPECT_EQ(verdict({.switching = switching, .longest_packet = 20}), "accepted");
  }
  EXPECT_EQ(verdict({.buffer_flits = 1, .longest_packet = 20}), "accepted");
}

}  // namespace
}  // namespace flitwave::buffers_test
