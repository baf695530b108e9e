#include <array>
#include <deque>
#include <set>

#include <gtest/gtest.h>

#include "flitwave/models/core/fifo.hpp"
#include "models/helpers.hpp"

namespace flitwave::core_test {
namespace {

constexpr int kDraws = 50'000;

TEST(Bits, RangesMatchALoopUpToTheFullWord) {
  for (unsigned first = 0; first <= 64; ++first) {
    std::vector<unsigned> expected;
    for (unsigned end = first; end <= 64; expected.push_back(end++)) {
      std::vector<unsigned> visited;
      for_each_bit(bit_range(first, end), [&](unsigned index) { visited.push_back(index); });
      ASSERT_EQ(visited, expected);
    }
  }
}

TEST(Random, MixGivesSplitMix64sPublishedFirstOutput) {
  EXPECT_EQ(mix(0x9e3779b97f4a7c15U), 0xe220a8397b1dcdafU);
}

TEST(Random, StreamsRepeatAndShareNoDraws) {
  std::set<std::uint64_t> seen;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    for (const Purpose purpose : {Purpose::arrivals, Purpose::destinations, Purpose::routing}) {
      for (std::uint64_t component = 0; component < 8; ++component) {
        Random stream(seed, purpose, component);
        Random again(seed, purpose, component);
        for (int draw = 0; draw < 50; ++draw) {
          const std::uint64_t value = stream.next();
          ASSERT_EQ(value, again.next());
          ASSERT_TRUE(seen.insert(value).second);
        }
      }
    }
  }
}

TEST(Random, DrawsOfNeighbouringStreamsAreUniformAndIndependent) {
  Random first(1, Purpose::routing, 0);
  Random second(1, Purpose::routing, 1);
  std::array<std::array<double, 3>, 7> shares{};
  for (int draw = 0; draw < kDraws; ++draw) {
    shares.at(first.below(7)).at(static_cast<std::size_t>(3 * second.unit())) += 1.0 / kDraws;
  }
  for (const auto& row : shares) {
    for (const double share : row) EXPECT_NEAR(share, 1.0 / 21, sampling_error(1.0 / 21, kDraws));
  }
}

TEST(Geometric, HasTheMeanAndFirstTossOfItsCoin) {
  Random random = seeded();
  for (const double chance : {1e-6, 0.01, 0.3, 0.9}) {
    double mean = 0;
    double at_once = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
      const Cycle tosses = Geometric(chance)(random);
      mean += static_cast<double>(tosses) / kDraws;
      at_once += tosses == 1 ? 1.0 / kDraws : 0;
    }
    EXPECT_NEAR(mean, 1 / chance, 5 * std::sqrt((1 - chance) / kDraws) / chance);
    EXPECT_NEAR(at_once, chance, sampling_error(chance, kDraws));
  }
}

TEST(Geometric, CopesWithCertainAndHopelessCoins) {
  Random random = seeded();
  EXPECT_EQ(Geometric(1)(random), 1);
  EXPECT_EQ(Geometric(1.5)(random), 1);
  EXPECT_EQ(Geometric(0)(random), Geometric::kLongest);
  EXPECT_EQ(Geometric(1e-300)(random), Geometric::kLongest);
}

TEST(Fifo, MatchesADequeWhileGrowingAndWrapping) {
  Random random = seeded();
  Fifo<int> fifo;
  std::deque<int> twin;
  for (int step = 1; step < 10'000; ++step) {
    if (step % 3000 == 0) {
      fifo.clear();
      twin.clear();
    } else if (twin.empty() || random.unit() < 0.55) {
      fifo.push(step);
      twin.push_back(step);
    } else {
      ASSERT_EQ(fifo.front(), twin.front());
      ASSERT_EQ(fifo.pop(), twin.front());
      twin.pop_front();
    }
    ASSERT_EQ(fifo.size(), twin.size());
    ASSERT_EQ(fifo.empty(), twin.empty());
    if (twin.empty()) continue;
    const std::size_t place = random.below(twin.size());
    ASSERT_EQ(fifo[place], twin[place]);
  }
}

}  // namespace
}  // namespace flitwave::core_test
