#include <map>
#include <set>

#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/route_selector.hpp"
#include "flitwave/models/routing/vc_map.hpp"
#include "models/helpers.hpp"

namespace flitwave::routing_test {
namespace {

using testing::ElementsAre;

constexpr int kDecisions = 4000;

struct Step {
  RouterId from;
  Decision decision;
  VcClass taken;
  bool outbound;
};

/// Routes packets by hand, with the same queue lengths at every router.
struct Traveller final : Congestion {
  Traveller(MakeRouting* make, const std::shared_ptr<const Topology>& topology,
            const RoutingParams& params = {})
      : routing(make(topology, params)), selector(*routing) {}

  FlitCount flits(Port output) override { return queued[output]; }

  /// The source's decision for a new packet.
  Decision decide(RouterId from, RouterId to) {
    header = {{to, 0}};
    return selector.select(header, {from, 0}, kNoClass, *this, random);
  }

  /// Every hop of a new packet, each in a random one of the classes allowed.
  std::vector<Step> travel(RouterId from, RouterId to) {
    std::vector<Step> steps;
    Decision decision = decide(from, to);
    while (!decision.ejects() && steps.size() < 100) {
      const VcClass taken =
          random.below(2) == 0 ? lowest_bit(decision.classes) : highest_bit(decision.classes);
      steps.push_back({from, decision, taken, header.intermediate != kNoRouter});
      const Address next = routing->topology().output({from, decision.port}).to;
      decision = selector.select(header, next, taken, *this, random);
      from = next.router;
    }
    EXPECT_EQ(from, to);
    return steps;
  }

  std::multiset<RouterId> intermediates_weighed() const {
    std::multiset<RouterId> weighed;
    for (const Candidate& each : selector.candidates()) {
      if (each.detour()) weighed.insert(each.intermediate);
    }
    return weighed;
  }

  void expect_even_split(RouterId from, RouterId to, const std::vector<Port>& ports) {
    std::map<Port, double> shares;
    for (int packet = 0; packet < kDecisions; ++packet) shares[decide(from, to).port] += 1.0 / kDecisions;
    EXPECT_EQ(shares.size(), ports.size());
    const double even = 1.0 / static_cast<double>(ports.size());
    for (const Port port : ports) EXPECT_NEAR(shares[port], even, sampling_error(even, kDecisions));
  }

  std::unique_ptr<Routing> routing;
  RouteSelector selector;
  std::map<Port, FlitCount> queued;
  Random random = seeded();
  Header header;
};

std::vector<RouterId> routers_left(const std::vector<Step>& steps) {
  std::vector<RouterId> routers(steps.size());
  std::ranges::transform(steps, routers.begin(), &Step::from);
  return routers;
}

using Channel = std::tuple<RouterId, Port, VcClass>;
using Dependencies = std::map<Channel, std::set<Channel>>;

/// Strips the channels that wait for none that remain; a cycle is what cannot be stripped.
bool has_cycle(Dependencies waits_for) {
  for (std::size_t before = 0; before != waits_for.size();) {
    before = waits_for.size();
    std::erase_if(waits_for, [&](const auto& entry) {
      return std::ranges::none_of(entry.second,
                                  [&](const Channel& next) { return waits_for.contains(next); });
    });
  }
  return !waits_for.empty();
}

/// Calls check(steps) for many packets between random routers under random congestion.
template <class Check>
void for_random_packets(Traveller& traveller, Check check) {
  const Topology& topology = traveller.routing->topology();
  for (int packet = 0; packet < 1000; ++packet) {
    traveller.queued[traveller.random.below(topology.ports(0))] = traveller.random.below(40);
    const RouterId from = traveller.random.below(topology.routers());
    check(traveller.travel(from, traveller.random.below(topology.routers())));
  }
}

TEST(Routing, BitFixingCorrectsTheHighestBitFirstUnlessToldOtherwise) {
  EXPECT_THAT(routers_left(Traveller(make_minimal_routing, cube_of(5)).travel(27, 21)),
              ElementsAre(27, 19, 23));
  Traveller low_first(make_minimal_routing, cube_of(5), {.order = DimensionOrder::low_first});
  EXPECT_THAT(routers_left(low_first.travel(27, 21)), ElementsAre(27, 25, 29));
}

TEST(Routing, EveryAlgorithmArrivesWithNoCycleOfChannels) {
  for (const auto& grid : assorted_grids()) {
    for (MakeRouting* make : {make_minimal_routing, make_valiant_routing, make_ugal_routing}) {
      Traveller traveller(make, grid);
      Dependencies waits_for;
      const auto channel = [](const Step& step) {
        return Channel{step.from, step.decision.port, step.taken};
      };
      for_random_packets(traveller, [&](const std::vector<Step>& steps) {
        for (std::size_t at = 0; at < steps.size(); ++at) {
          EXPECT_LT(steps[at].taken, traveller.routing->traits().vc_classes);
          if (at > 0) waits_for[channel(steps[at - 1])].insert(channel(steps[at]));
        }
      });
      EXPECT_FALSE(has_cycle(waits_for)) << grid->description();
    }
  }
  EXPECT_TRUE(has_cycle({{{0, 0, 0}, {{1, 0, 0}}}, {{1, 0, 0}, {{0, 0, 0}}}}));
}

TEST(Routing, ATorusPacketKeepsLaneOneForAWholeRingInWhichItWraps) {
  Traveller traveller(make_minimal_routing, grid_of<Torus>({{7}, {7}}));
  std::vector<ClassMask> classes;
  for (const Step& step : traveller.travel(0 + 7 * 5, 2 + 7 * 1)) classes.push_back(step.decision.classes);
  EXPECT_THAT(classes, ElementsAre(bit(1), bit(1), bit(1), bit(0), bit(0)));
}

TEST(Routing, DetoursGoOutInTheLowerClassesAndNoPacketMovesDown) {
  for (const auto& grid : assorted_grids()) {
    for (MakeRouting* make : {make_valiant_routing, make_ugal_routing}) {
      Traveller traveller(make, grid);
      const ClassMask lower = bit_range(0, grid->lanes());
      for_random_packets(traveller, [&](const std::vector<Step>& steps) {
        bool may_use_lower = make == make_ugal_routing;
        for (const Step& step : steps) {
          EXPECT_EQ((step.decision.classes & lower) != 0, step.outbound || may_use_lower);
          EXPECT_EQ((step.decision.classes & ~lower) != 0, !step.outbound);
          may_use_lower = may_use_lower && !step.outbound && step.taken < grid->lanes();
        }
      });
    }
  }
}

TEST(Valiant, PassesItsDestinationOnTheWayOutWithoutLeavingOrChangingClass) {
  Traveller traveller(make_valiant_routing, cube_of(3));
  Header header{{4, 0}, 7};
  const Decision decision = traveller.selector.select(header, {4, 3}, 0, traveller, traveller.random);
  EXPECT_EQ(decision.classes, bit(0));
  EXPECT_EQ(traveller.routing->topology().output({4, decision.port}).to.router, 6);
  EXPECT_EQ(header.intermediate, 7);
}

TEST(Valiant, DrawsItsIntermediateFromAllRouters) {
  Traveller traveller(make_valiant_routing, grid_of<HyperX>({{5}}));
  traveller.expect_even_split(0, 0, {0, 1, 2, 3, 4});  // from router 0 of one row, port n leads to router n
}

TEST(Routing, TakesTheLeastCongestedParallelLinkAndSplitsTies) {
  Traveller traveller(make_minimal_routing, grid_of<HyperX>({{2, 4}}));
  traveller.queued = {{1, 5}, {2, 3}, {3, 2}, {4, 3}};
  traveller.expect_even_split(0, 1, {3});
  traveller.queued[3] = 4;
  traveller.expect_even_split(0, 1, {2, 4});
}

TEST(Routing, SplitsEvenlyHalfWayRoundARing) {
  Traveller(make_minimal_routing, grid_of<Torus>({{4}})).expect_even_split(0, 2, {1, 2});
}

TEST(Ugal, WeighsCongestionTimesHopsPlusPropagationPlusBias) {
  const auto row = grid_of<HyperX>({{4, 2, 10}});
  row->set_link_delay(3, 1, 50);
  for (const Weight weight : {Weight::hops, Weight::propagation}) {
    Traveller traveller(make_ugal_routing, row,
                        {.weight = weight, .bias = 3, .candidates = CandidateSet::neighbours});
    traveller.queued = {{1, 30}, {2, 41}, {3, 8}, {4, 10}, {5, 2}, {6, 1}};
    traveller.decide(0, 1);
    std::vector<double> weights;
    for (const Candidate& each : traveller.selector.candidates()) weights.push_back(each.weight);
    const double delay = weight == Weight::propagation ? 1 : 0;
    EXPECT_THAT(weights, ElementsAre(35.5 + delay * 10, 9 * 2 + delay * 20 + 3, 1.5 * 2 + delay * 60 + 3));
    EXPECT_EQ(traveller.header.intermediate, weight == Weight::propagation ? 2 : 3);
  }
}

TEST(Ugal, ByDefaultHalvesTheDelayBeyondACycleAHopForEachFlitBeyond6OnTheDirectPath) {
  Traveller traveller(make_ugal_routing, grid_of<HyperX>({{3, 1, 101}}),
                      {.bias = 3, .candidates = CandidateSet::neighbours});
  for (const auto& [queued, direct, detour] :
       {std::tuple{6, 100, 200}, {7, 50, 100}, {9, 12, 25}, {5000, 0, 0}}) {
    traveller.queued = {{1, queued}, {2, 40}};
    traveller.decide(0, 1);
    EXPECT_EQ(traveller.selector.candidates()[0].weight, queued + 1 + direct);
    EXPECT_EQ(traveller.selector.candidates()[1].weight, 40 * 2 + 2 + detour + 3);
  }
}

TEST(Ugal, ATieGoesMinimalAndEqualDetoursSplitEvenly) {
  Traveller traveller(make_ugal_routing, grid_of<HyperX>({{6}}),
                      {.weight = Weight::hops, .bias = 4, .candidates = CandidateSet::neighbours});
  traveller.queued = {{1, 2 * 3 + 4}, {2, 3}, {3, 4}, {4, 3}, {5, 3}};
  traveller.expect_even_split(0, 1, {1});
  ++traveller.queued[1];
  traveller.expect_even_split(0, 1, {2, 4, 5});
}

TEST(Ugal, OffersTheCandidateSetAskedFor) {
  const auto offers = [](CandidateSet set, Delay second_delay) {
    const auto routing = make_ugal_routing(grid_of<HyperX>({{3, 2}, {3, 1, second_delay}}),
                                           {.candidates = set, .candidate_count = 3});
    Random random = seeded();
    std::vector<RouterId> offered;
    routing->offer_intermediates(0, 4, random, offered);
    return offered;
  };
  Random twin = seeded();
  const std::vector<RouterId> drawn{twin.below(9), twin.below(9), twin.below(9)};
  EXPECT_THAT(offers(CandidateSet::neighbours, 1), ElementsAre(2, 6));  // 1 and 3 are on minimal paths
  EXPECT_EQ(offers(CandidateSet::random, 5), drawn);
  EXPECT_THAT(offers(CandidateSet::both, 1), ElementsAre(2, 6, drawn[0], drawn[1], drawn[2]));
  EXPECT_EQ(offers(CandidateSet::automatic, 1), drawn);
  EXPECT_EQ(offers(CandidateSet::automatic, 5), offers(CandidateSet::both, 5));
}

TEST(Ugal, DropsACandidateWhosePathReentersTheSource) {
  Traveller traveller(make_ugal_routing, cube_of(3), {.candidates = CandidateSet::neighbours});
  traveller.decide(0, 2);
  EXPECT_THAT(traveller.intermediates_weighed(), ElementsAre(1));  // from 4, bit fixing goes 4 0 2
}

TEST(Ugal, NoPacketComesBackToItsSource) {
  for (const auto& grid : assorted_grids()) {
    Traveller traveller(make_ugal_routing, grid, {.bias = 0, .candidates = CandidateSet::both});
    unsigned returns = 0;
    for_random_packets(traveller, [&](const std::vector<Step>& steps) {
      if (!steps.empty()) returns += std::ranges::count(steps, steps.front().from, &Step::from) - 1;
    });
    EXPECT_EQ(returns, 0) << grid->description();
  }
}

void expect_even_classes(const VcMap& map, VcSet set, unsigned classes) {
  const unsigned count = std::popcount(map.vcs_of(set));
  VcMask covered = 0;
  for (unsigned vc_class = 0; vc_class < classes; ++vc_class) {
    const VcMask own = map.vcs_of(set, bit(vc_class));
    EXPECT_GE(std::popcount(own), std::max(1U, count / classes));
    EXPECT_LE(std::popcount(own), (count + classes - 1) / classes);
    EXPECT_TRUE(count < classes || (own & covered) == 0);
    covered |= own;
    for_each_bit(map.vcs_of(set), [&](unsigned vc) {
      EXPECT_EQ(map.set_of(vc), set);
      EXPECT_EQ(map.classes_of(vc) >> vc_class & 1U, own >> vc & 1U);
    });
  }
  EXPECT_EQ(covered, map.vcs_of(set));
  EXPECT_EQ(map.vcs_of(set, bit_range(0, classes)), covered);
}

TEST(VcMap, DividesEveryVcAmongSetsAndClassesAndSharesOnlyWhenShort) {
  for (unsigned vcs = 1; vcs <= kMaxVcs; ++vcs) {
    for (unsigned sets = 1; sets <= std::min(vcs, 2U); ++sets) {
      for (unsigned classes = 1; classes <= 5; ++classes) {
        const VcMap map(vcs, sets, classes);
        VcMask in_one_set = 0;
        for (unsigned set = 0; set < sets; ++set) {
          EXPECT_GE(std::popcount(map.vcs_of(set)), vcs / sets);
          in_one_set ^= map.vcs_of(set);
          expect_even_classes(map, set, classes);
        }
        EXPECT_EQ(in_one_set, bit_range(0, vcs));
      }
    }
  }
}

TEST(DimWar, DetoursAtMostOnceInADimensionAndTakesDimensionsInOrder) {
  const auto grid = grid_of<HyperX>({{4}, {3}, {5}});
  Traveller traveller(make_dimwar_routing, grid, {.order = DimensionOrder::low_first, .bias = 0});
  unsigned detours = 0;
  for_random_packets(traveller, [&](const std::vector<Step>& steps) {
    const Grid::Dimension* previous = nullptr;
    bool detoured = false;
    for (const Step& step : steps) {
      const RouterId next = grid->output({step.from, step.decision.port}).to.router;
      const Grid::Dimension& dimension = grid->first_difference(step.from, next, DimensionOrder::low_first);
      const RouterId target = traveller.header.destination.router;
      const bool aligns = grid->coordinate(next, dimension) == grid->coordinate(target, dimension);
      EXPECT_EQ(step.decision.classes, bit(aligns ? 0 : 1));
      EXPECT_TRUE(detoured ? &dimension == previous && aligns : previous == nullptr || &dimension > previous);
      previous = &dimension;
      detoured = !aligns;
      detours += detoured ? 1 : 0;
    }
  });
  EXPECT_GT(detours, 100);
}

TEST(OmniWar, GoesOneClassUpPerHopAndKeepsWithinItsClasses) {
  for (const unsigned budget : {0U, 1U, 3U}) {
    Traveller traveller(make_omniwar_routing, grid_of<HyperX>({{4}, {3}, {5}}),
                        {.bias = 0, .detour_budget = budget});
    EXPECT_EQ(traveller.routing->traits().vc_classes, 3 + budget);
    std::size_t longest = 0;
    for_random_packets(traveller, [&](const std::vector<Step>& steps) {
      for (std::size_t hop = 0; hop < steps.size(); ++hop) EXPECT_EQ(steps[hop].decision.classes, bit(hop));
      longest = std::max(longest, steps.size());
    });
    EXPECT_EQ(longest, 3 + budget);
  }
}

TEST(OmniWar, OnAHypercubeIsMinimalAndSplitsEvenlyAmongTheDifferingBits) {
  Traveller traveller(make_omniwar_routing, cube_of(5));
  traveller.expect_even_split(0, 0b10110, {2, 3, 5});
  for_random_packets(traveller, [&](const std::vector<Step>& steps) {
    if (steps.empty()) return;
    EXPECT_EQ(steps.size(), std::popcount(steps.front().from ^ traveller.header.destination.router));
  });
}

TEST(PerHopRouting, WeighsCongestionTimesHopsPlusPropagationPlusBias) {
  for (MakeRouting* make : {make_dimwar_routing, make_omniwar_routing}) {
    Traveller traveller(make, grid_of<HyperX>({{3, 1, 7}}), {.weight = Weight::propagation, .bias = 5});
    traveller.queued = {{1, 30}, {2, 4}};  // to routers 1 and 2
    EXPECT_EQ(traveller.decide(0, 1).port, 2);
    const std::span<const Candidate> weighed = traveller.selector.candidates();
    ASSERT_EQ(weighed.size(), 2);
    EXPECT_EQ(weighed[0].weight, 30 * 1 + 7);
    EXPECT_EQ(weighed[1].weight, 4 * 2 + 2 * 7 + 5);
    EXPECT_THROW(make(grid_of<Torus>({{4}}), {}), ParameterError);
  }
}

}  // namespace
}  // namespace flitwave::routing_test
