// A switch's input buffers: their queues, their stages and their limits.
#include <deque>
#include <set>

#include <gmock/gmock.h>

#include "hw/block_rig.hpp"
#include "models/helpers.hpp"

namespace flitwave::buffers_test {
namespace {

using block_rig::Buffers;
using block_rig::Depths;
using testing::ElementsAre;

template <Width kWidth>
void expect_waiting_vcs_to_match_a_set(Port ports, unsigned vcs) {
  Random random = seeded();
  Buffers<kWidth> buffers(Depths(ports, 1), vcs, 0);
  std::set<VcIndex> twin;
  const auto listed = [&] { return std::vector(twin.begin(), twin.end()); };
  for (int step = 0; step < 100; ++step) {
    if (const VcIndex removed = random.below(buffers.size()); twin.erase(removed) > 0)
      buffers.take_front(removed, 0);
    const VcIndex added = step == 99 ? buffers.size() - 1 : random.below(buffers.size());
    ASSERT_EQ(buffers.push(added, {.kind = FlitKind::single}, 0), twin.insert(added).second);
    ASSERT_EQ(buffers.waiting(VcState::idle), listed());
  }

  for (const VcIndex index : twin) buffers.set_route(buffers[index], 0, 1, 0, 1);
  EXPECT_FALSE(buffers.any_waiting(VcState::idle) || buffers.any_waiting(VcState::routed));
  EXPECT_TRUE(buffers.end_cycle());
  EXPECT_EQ(buffers.waiting(VcState::routed), listed());
  buffers.reset();
  EXPECT_FALSE(buffers.end_cycle());
}

TEST(InputBuffers, ListTheWaitingVcsAtEitherWidthAndSkipOneThatHasJustEnteredAStage) {
  expect_waiting_vcs_to_match_a_set<Width::one_word>(1, 1);
  expect_waiting_vcs_to_match_a_set<Width::one_word>(16, 4);
  for (const Port ports : {1, 64, 65, 200}) expect_waiting_vcs_to_match_a_set<Width::any>(ports, 1);
  expect_waiting_vcs_to_match_a_set<Width::any>(kMaxPorts, kMaxVcs);
}

TEST(InputBuffers, SkipASenderForAsLongAsItHasNoCredit) {
  Buffers buffers(Depths{4}, 2, 0);
  CreditCounters credits(Depths{1}, {.vcs = 2});
  credits.spend(0, 1, true);
  for (const Vc vc : {0, 1}) {
    EXPECT_TRUE(buffers.push(vc, {}, 0));
    buffers.set_route(buffers[vc], 0, 1, 0, 0);
    buffers.set_output_vc(buffers[vc], vc, credits.acquire(0, vc), 0, 0);
  }
  Stalls stalls;
  const auto senders = [&] {
    buffers.end_cycle();
    buffers.skip_blocked_senders(credits, 1, stalls);
    return buffers.waiting(VcState::active);
  };
  EXPECT_THAT(senders(), ElementsAre(0));
  EXPECT_THAT(senders(), ElementsAre(0));
  EXPECT_TRUE(credits.receive(0, 1));
  EXPECT_THAT(senders(), ElementsAre(0, 1));
  EXPECT_EQ(stalls.no_credit, 2);
}

TEST(InputBuffers, KeepEachVcInOrderAndCountTheirUse) {
  const Depths depths{3, 1, 5};
  Buffers buffers(depths, 2, 0);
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
      EXPECT_TRUE(buffers.push(in, {.packet = now}, now));
      twins[in].push_back(now);
    }
    const VcIndex out = random.below(6);
    for (Port port = 0; port < 3; ++port) {
      const FlitCount held = twins[2 * port].size() + twins[2 * port + 1].size();
      use[port] = {use[port].flit_cycles + held, std::max(use[port].peak, held)};
    }
    if (!twins[out].empty()) {
      ASSERT_EQ(buffers.take_front(out, now).packet, twins[out].front());
      twins[out].pop_front();
    }
    ASSERT_EQ(buffers.use(now % 3, now + 1).flit_cycles, use[now % 3].flit_cycles);
    ASSERT_EQ(buffers.use(now % 3, now + 1).peak, use[now % 3].peak);
  }
}

TEST(InputBuffers, AVcWaitsForOneStageAtATime) {
  Buffers buffers(Depths{4}, 1, 0);
  const auto waits = [&] {
    return std::string(buffers.waiting(VcState::idle).size(), 'R') +
           std::string(buffers.waiting(VcState::routed).size(), 'V') +
           std::string(buffers.waiting(VcState::active).size(), 'S');
  };
  EXPECT_TRUE(buffers.push(0, {.kind = FlitKind::head}, 0));
  EXPECT_EQ(waits(), "R");
  buffers.set_route(buffers[0], 0, 1, 0, 0);
  EXPECT_EQ(waits(), "V");
  CreditCounter downstream;
  buffers.set_output_vc(buffers[0], 0, downstream, 1, 0);
  EXPECT_EQ(waits(), "S");
  buffers.take_front(0, 2);
  EXPECT_EQ(waits(), "");
  EXPECT_FALSE(buffers.end_cycle());
  EXPECT_TRUE(buffers.push(0, {.kind = FlitKind::tail}, 3));
  EXPECT_TRUE(buffers.push(0, {.kind = FlitKind::single}, 4));
  EXPECT_EQ(waits(), "S");
  buffers.take_front(0, 4);
  EXPECT_EQ(waits(), "R");
}

TEST(InputBuffers, OverflowPastAVcsShareOrThePortsOrWhereThereIsNoBuffer) {
  Buffers buffers(Depths{2, 0}, 2, 3);
  for (int flit = 0; flit < 2 + 3; ++flit) EXPECT_TRUE(buffers.push(0, {}, 0));
  EXPECT_FALSE(buffers.push(0, {}, 0));
  for (int flit = 0; flit < 2; ++flit) EXPECT_TRUE(buffers.push(1, {}, 0));
  EXPECT_FALSE(buffers.push(1, {}, 0));
  EXPECT_FALSE(buffers.push(buffers.index_of(1, 0), {}, 0));
}

TEST(InputBuffers, OverflowOnceTheSharedBufferIsLentThoughOtherVcsAreEmpty) {
  Buffers buffers(Depths{4}, 4, 4);
  for (const VcIndex index : {0, 1}) {
    for (int flit = 0; flit < 4 + 2; ++flit) EXPECT_TRUE(buffers.push(index, {}, 0));
  }
  EXPECT_FALSE(buffers.push(0, {}, 0));
  EXPECT_TRUE(buffers.push(2, {}, 0));
  buffers.take_front(1, 0);
  EXPECT_TRUE(buffers.push(0, {}, 0));
}

TEST(InputBuffers, GiveTheirMemoryBackToThePoolOnLeavingAndOnReset) {
  Buffers buffers(Depths{8}, 2, 0);
  std::set<const Flit*> places;
  for (int round = 0; round < 1000; ++round) {
    for (const VcIndex index : {0, 1, 1}) EXPECT_TRUE(buffers.push(index, {}, 0));
    places.insert({&buffers.front(buffers[0]), &buffers.front(buffers[1])});
    buffers.take_front(0, 0);
    buffers.reset();
  }
  EXPECT_LE(places.size(), 3);
}

}  // namespace
}  // namespace flitwave::buffers_test
