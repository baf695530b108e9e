// The parts of a link: its delay line, and the sender's count of credits.
#include <deque>

#include <gmock/gmock.h>

#include "flitwave/hw/link/credit_counters.hpp"
#include "hw/block_rig.hpp"
#include "models/helpers.hpp"

namespace flitwave::link_test {
namespace {

using block_rig::Depths;
using block_rig::fails;

TEST(DelayLine, DeliversEachEntryOnTimeAndInOrderAsItsRingWrapsAndGrows) {
  Random random = seeded();
  for (const Delay delay : {1, 3, 40}) {
    Cycle now = 0;
    DelayLine<int> line(now, delay);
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
      for (unsigned left = random.below(4) == 0 ? 0 : random.below(1 + now / 2); left > 0; --left)
        twin.emplace_back(now + delay, line.post() = ++posted);
    }
  }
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
      credits.spend(0, vc, false);
      ++out[vc];
    } else if (out[vc] > 0) {
      EXPECT_TRUE(credits.receive(0, vc));
      --out[vc];
    }
  }
}

TEST(CreditCounters, AReservationKeepsRoomForItsPacketAlone) {
  CreditCounters credits(Depths{1}, {.vcs = 2, .shared_flits = 2});
  EXPECT_FALSE(credits.reserve(0, 0, 4));
  EXPECT_TRUE(credits.reserve(0, 0, 3));
  EXPECT_EQ(credits.room(0, 1), 1);
  EXPECT_FALSE(credits.receive(0, 0));
  for (int flit = 0; flit < 3; ++flit) {
    EXPECT_TRUE(credits.can_send(0, 0));
    credits.spend(0, 0, flit == 2);
  }
  EXPECT_FALSE(credits.can_send(0, 0));
  for (int flit = 0; flit < 3; ++flit) EXPECT_TRUE(credits.receive(0, 0));
  EXPECT_EQ(credits.room(0, 1), 3);
}

TEST(CreditCounters, AVcIsFreeAfterItsTailOrElseAfterTheTailsCredit) {
  for (const bool wait : {false, true}) {
    CreditCounters credits(Depths{4}, {.vcs = 2, .wait_for_tail_credit = wait});
    credits.acquire(0, 1);
    credits.spend(0, 1, false);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), 0b01);
    credits.spend(0, 1, false);
    credits.spend(0, 1, true);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), wait ? 0b01 : 0b11);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), 0b11);
  }
}

TEST(Checks, CreditUnderflowFiresOnASendWithoutACredit) {
  CreditCounters credits(Depths{0, 1}, {.shared_flits = 1});
  credits.spend(1, 0, false);
  credits.spend(1, 0, false);
  EXPECT_THAT([&] { credits.spend(1, 0, false); }, fails(Check::credit_underflow, 1));
  EXPECT_THAT([&] { credits.spend(0, 0, false); }, fails(Check::credit_underflow, 0));
}

}  // namespace
}  // namespace flitwave::link_test
