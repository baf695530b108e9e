// The timing wheel against a sorted set.
#include "flitwave/tb/sim/alarms.hpp"

#include <set>

#include <gtest/gtest.h>

#include "models/helpers.hpp"

namespace flitwave::alarms_test {
namespace {

TEST(Alarms, RingInTheirOwnCycleWhetherNearFarOrAfterASkip) {
  constexpr std::array<Cycle, 7> kGaps{0, 1, 7, 511, 512, 513, 5000};
  Random random = seeded();
  Alarms alarms;
  std::set<std::pair<Cycle, TerminalId>> twin;
  EXPECT_EQ(alarms.next(), kNever);
  Cycle now = 0;
  for (TerminalId step = 0; step < 5000; ++step) {
    alarms.ring(now, [&](TerminalId terminal) { EXPECT_EQ(twin.erase({now, terminal}), 1); });
    if (twin.empty() || random.below(3) == 0) {
      const Cycle gap = kGaps[random.below(kGaps.size())];
      alarms.set(now + gap, step);
      twin.emplace(now + std::max<Cycle>(gap, 1), step);
    }
    ASSERT_GT(twin.begin()->first, now);
    ASSERT_EQ(alarms.next(), twin.begin()->first);
    now = random.below(2) == 0 ? now + 1 : alarms.next();
  }
}

}  // namespace
}  // namespace flitwave::alarms_test
