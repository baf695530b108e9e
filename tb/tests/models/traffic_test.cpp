#include <bitset>
#include <map>
#include <numeric>

#include <gmock/gmock.h>

#include "flitwave/models/topology/dragonfly.hpp"
#include "flitwave/models/traffic/arrivals.hpp"
#include "flitwave/models/traffic/patterns.hpp"
#include "models/helpers.hpp"

namespace flitwave::traffic_test {
namespace {

using testing::StartsWith;

std::vector<TerminalId> destinations(MakePattern* make, const Topology& topology,
                                     const PatternParams& params = {}) {
  const auto pattern = make(topology, params);
  Random random = seeded();
  std::vector<TerminalId> all(topology.terminals());
  for (TerminalId source = 0; source < all.size(); ++source)
    all[source] = pattern->destination(source, random);
  return all;
}

TEST(Patterns, BitPatternsRearrangeTheDigitsOfATerminalId) {
  const auto grid = grid_of<HyperX>({{4}, {4}}, 4);
  const auto digits = [](TerminalId id) { return std::bitset<6>(id).to_string(); };
  for (TerminalId source = 0; source < 64; ++source) {
    const std::string id = digits(source);
    EXPECT_EQ(digits(destinations(make_transpose, *grid)[source]), id.substr(3) + id.substr(0, 3));
    EXPECT_EQ(digits(destinations(make_shuffle, *grid)[source]), id.substr(1) + id[0]);
    EXPECT_EQ(digits(destinations(make_bit_reverse, *grid)[source]), std::string(id.rbegin(), id.rend()));
    EXPECT_EQ(destinations(make_bit_complement, *grid)[source], 63 - source);
  }
}

TEST(Patterns, TornadoAndNeighbourMoveEveryCoordinateAndKeepTheLocalIndex) {
  const auto grid = grid_of<Torus>({{5}, {8}}, 3);
  const auto tornado = destinations(make_tornado, *grid);
  const auto neighbour = destinations(make_neighbour, *grid);
  for (TerminalId source = 0; source < grid->terminals(); ++source) {
    const auto moved = [&](unsigned x, unsigned y) {
      return source % 3 + 3 * ((source / 3 + x) % 5 + 5 * ((source / 15 + y) % 8));
    };
    EXPECT_EQ(tornado[source], moved(2, 3));
    EXPECT_EQ(neighbour[source], moved(1, 1));
  }
}

TEST(Patterns, RandomPermutationsFollowTheSeedAndAreEquallyLikely) {
  constexpr int kSeeds = 3000;
  const auto three = grid_of<HyperX>({}, 3);
  std::map<std::vector<TerminalId>, double> shares;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const auto drawn = destinations(make_random_permutation, *three, {.seed = seed});
    ASSERT_EQ(drawn, destinations(make_random_permutation, *three, {.seed = seed}));
    shares[drawn] += 1.0 / kSeeds;
  }
  for (const auto& [drawn, share] : shares) {
    EXPECT_THAT(drawn, testing::UnorderedElementsAre(0, 1, 2));
    EXPECT_NEAR(share, 1.0 / 6, sampling_error(1.0 / 6, kSeeds));
  }
}

TEST(Patterns, UniformHotspotAndMapFollowTheirParameters) {
  const auto cube = cube_of(2);
  EXPECT_DOUBLE_EQ(make_uniform(*cube, {})->chance(1, 1), 0.25);
  const auto hotspot = make_hotspot(*cube, {.hotspots = {3, 1}, .hotspot_share = 0.6});
  EXPECT_DOUBLE_EQ(hotspot->chance(0, 3), 0.6 / 2 + 0.4 / 4);
  EXPECT_DOUBLE_EQ(hotspot->chance(0, 2), 0.4 / 4);
  const auto weighted =
      make_hotspot(*cube, {.hotspots = {3, 1, 2}, .hotspot_share = 1, .hotspot_weights = {3, 1, 0}});
  for (const auto& [to, chance] : {std::pair{1, 0.25}, {2, 0}, {3, 0.75}})
    EXPECT_EQ(weighted->chance(0, to), chance);
  EXPECT_THAT(destinations(make_map, *cube, {.map = {2, 2, 0, 3}}), testing::ElementsAre(2, 2, 0, 3));
}

TEST(Patterns, TheHardOnesOfAHyperXComplementCoordinates) {
  const auto grid = std::make_shared<HyperX>(GridParams{{{3}, {4}, {3}}, 2});
  const auto id = [](unsigned x, unsigned y, unsigned z, unsigned local) {
    return 2 * (x + 3 * (y + 4 * z)) + local;
  };
  EXPECT_EQ(destinations(make_complement_reverse, *grid)[id(0, 1, 1, 1)], id(1, 2, 2, 1));
  const auto pattern = make_dimension_complement(*grid, {.dimension = 1});
  for (TerminalId to = 0; to < grid->terminals(); ++to) {
    EXPECT_DOUBLE_EQ(pattern->chance(id(2, 1, 0, 1), to), to / 6 % 4 == 2 ? 1.0 / 18 : 0);
  }
  EXPECT_THROW(make_dimension_complement(*grid, {.dimension = 3}), ParameterError);
  EXPECT_THROW(make_complement_reverse(*grid_of<HyperX>({{3}, {4}}), {}), ParameterError);
}

TEST(Patterns, ChanceMatchesSamplingDownToOneTerminal) {
  constexpr int kDraws = 2000;
  const Topology& dragonfly = Dragonfly({.groups = 4});
  for (const auto& grid : {grid_of<HyperX>({{4}, {4}}), grid_of<HyperX>({{1}, {1}})}) {
    const TerminalId last = grid->terminals() - 1;
    const PatternParams params{
        .hotspots = {last, 0, last}, .map = std::vector(last + 1, last), .hotspot_weights = {1, 6, 2}};
    for (const auto& [name, kind] : kPatterns) {
      MakePattern* const make = kind.make;
      if (make == make_next_group && last == 0) continue;
      const auto pattern = make(make == make_next_group ? dragonfly : *grid, params);
      Random random = seeded();
      for (TerminalId source = 0; source <= last; ++source) {
        std::vector<double> shares(last + 1);
        for (int draw = 0; draw < kDraws; ++draw)
          shares.at(pattern->destination(source, random)) += 1.0 / kDraws;
        for (TerminalId to = 0; to <= last; ++to) {
          EXPECT_NEAR(shares[to], pattern->chance(source, to),
                      sampling_error(pattern->chance(source, to), kDraws))
              << name;
        }
      }
    }
  }
}

TEST(Patterns, RefuseWhatDoesNotFitTheTopology) {
  const auto six = grid_of<Mesh>({{6}});
  for (MakePattern* make : {make_transpose, make_shuffle, make_bit_reverse, make_bit_complement}) {
    EXPECT_THAT(refusal_of([&] { make(*six, {}); }),
                StartsWith("pattern: a bit pattern needs a power of two"));
  }
  EXPECT_THAT(refusal_of([] { make_transpose(*cube_of(3), {}); }), testing::HasSubstr("even number of bits"));
  EXPECT_THAT(refusal_of([&] { make_hotspot(*six, {}); }), StartsWith("hotspots:"));
  EXPECT_THAT(refusal_of([&] { make_map(*six, {.map = {0, 1}}); }), StartsWith("map:"));
}

TEST(PacketLengths, DrawsInProportionToTheShares) {
  constexpr int kDraws = 20'000;
  const PacketLengths lengths({{1, 6}, {9, 1}, {4, 3}});
  EXPECT_DOUBLE_EQ(lengths.mean(), 0.6 * 1 + 0.1 * 9 + 0.3 * 4);
  EXPECT_EQ(lengths.longest(), 9);
  Random random = seeded();
  std::map<FlitCount, double> shares;
  for (int draw = 0; draw < kDraws; ++draw) shares[lengths.draw(random)] += 1.0 / kDraws;
  for (const auto& [flits, share] : {std::pair(1, 0.6), {9, 0.1}, {4, 0.3}}) {
    EXPECT_NEAR(shares[flits], share, sampling_error(share, kDraws));
  }
  EXPECT_EQ(PacketLengths(7).draw(random), 7);
}

TEST(Traffic, TheLongestPacketMayBeAReplyOrADirectedOne) {
  Traffic traffic{.flows = {Flow{.lengths = PacketLengths(3)}}};
  EXPECT_EQ(traffic.longest_packet(), 3);
  traffic.flows[0].reply = Reply{.flits = 5};
  EXPECT_EQ(traffic.longest_packet(), 5);
  EXPECT_EQ((Traffic{.packets = {{.flits = 2}, {.flits = 8}}}.longest_packet()), 8);
}

/// 1 for each cycle in which a packet is created.
std::vector<int> creations(const Flow& flow, Cycle horizon, std::uint64_t seed = 1) {
  std::vector<int> created(horizon);
  Arrivals arrivals(flow, seeded(seed), horizon);
  for (Cycle at = arrivals.after(-1); at != kNever; at = arrivals.after(at)) ++created.at(at);
  return created;
}

/// The chance of packets in both of two cycles `lag` apart. With no lag, that is the rate.
double chance_of_pair(const std::vector<int>& created, int lag) {
  return std::inner_product(created.begin() + lag, created.end(), created.begin(), 0.0) /
         static_cast<double>(created.size() - lag);
}

TEST(Arrivals, BernoulliHasTheRateAndNoMemory) {
  constexpr Cycle kCycles = 200'000;
  const auto created = creations({.load = 0.8}, kCycles);
  EXPECT_NEAR(chance_of_pair(created, 0), 0.2, sampling_error(0.2, kCycles));
  for (const int lag : {1, 2, 10}) EXPECT_NEAR(chance_of_pair(created, lag), 0.04, 0.003);
  EXPECT_THAT(creations({.lengths = PacketLengths(1), .load = 1}, 100), testing::Each(1));
  EXPECT_THAT(creations({.load = 0}, 100), testing::Each(0));
}

TEST(Arrivals, BurstsKeepTheRateAndCorrelateAsATwoStateChain) {
  const auto created = creations({.load = 0.8, .burst = Burst{10, 30}}, 1'000'000);
  EXPECT_NEAR(chance_of_pair(created, 0), 0.2, 0.006);
  for (const int lag : {1, 5, 20, 100}) {
    const double on_again = 0.25 + 0.75 * std::pow(1 - 1.0 / 10 - 1.0 / 30, lag);
    EXPECT_NEAR(chance_of_pair(created, lag), 0.2 * on_again * 0.8, 0.005) << lag;
  }
  EXPECT_THAT(creations({.load = 0, .burst = Burst{2, 2}}, 100), testing::Each(0));
}

TEST(Arrivals, BurstySourcesStartInTheirSteadyState) {
  constexpr int kSources = 5000;
  std::vector<double> rates(4);
  for (int source = 0; source < kSources; ++source) {
    const auto created = creations({.load = 0.8, .burst = Burst{2, 6}}, 4, source);
    for (std::size_t at = 0; at < rates.size(); ++at) rates[at] += 1.0 * created[at] / kSources;
  }
  EXPECT_THAT(rates, testing::Each(testing::DoubleNear(0.2, sampling_error(0.2, kSources))));
}

}  // namespace
}  // namespace flitwave::traffic_test
