#include <map>
#include <set>

#include <gmock/gmock.h>

#include "models/helpers.hpp"

namespace flitwave::topology_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Breadth-first search over the wiring alone.
std::map<RouterId, unsigned> distances_from(const Topology& topology, RouterId start) {
  std::map<RouterId, unsigned> distances{{start, 0}};
  std::vector<RouterId> queue{start};
  for (std::size_t at = 0; at < queue.size(); ++at) {
    for (Port port = 0; port < topology.ports(queue[at]); ++port) {
      const Wire wire = topology.output({queue[at], port});
      if (wire.to_router() && distances.emplace(wire.to.router, distances[queue[at]] + 1).second) {
        queue.push_back(wire.to.router);
      }
    }
  }
  return distances;
}

void expect_wired(const Topology& topology, RouterId here, const Hop& hop) {
  for (Port port = hop.port; port < hop.port + hop.links; ++port) {
    const Wire wire = topology.output({here, port});
    EXPECT_TRUE(wire.to_router());
    EXPECT_EQ(wire.to.router, hop.next);
    EXPECT_EQ(wire.delay, hop.delay);
  }
}

unsigned count_links(const Topology& topology) {
  unsigned links = 0;
  topology.for_each_link([&](Address, const Wire&) { ++links; });
  return links;
}

TEST(Topology, WiringIsSymmetricAndFeedsEachInputOnce) {
  for (const auto& grid : assorted_grids()) {
    SCOPED_TRACE(grid->description());
    std::set<std::pair<RouterId, Port>> fed;
    grid->for_each_link([&](Address from, const Wire& wire) {
      EXPECT_NE(wire.to.router, from.router);
      EXPECT_EQ(grid->output(wire.to).to, from);
      EXPECT_EQ(grid->output(wire.to).delay, wire.delay);
      EXPECT_TRUE(fed.emplace(wire.to.router, wire.to.port).second);
    });
    for (TerminalId terminal = 0; terminal < grid->terminals(); ++terminal) {
      const Address input = grid->injection(terminal);
      EXPECT_TRUE(fed.emplace(input.router, input.port).second);
      EXPECT_EQ(input.router, terminal / grid->terminals_per_router());
      EXPECT_EQ(grid->output(grid->ejection(terminal)).kind, Wire::Kind::terminal);
      EXPECT_EQ(grid->output(grid->ejection(terminal)).terminal, terminal);
    }
  }
}

TEST(Topology, EveryMinimalHopIsWiredAndGetsOneCloser) {
  for (const auto& grid : assorted_grids()) {
    SCOPED_TRACE(grid->description());
    unsigned diameter = 0;
    for (RouterId target = 0; target < grid->routers(); ++target) {
      const auto distances = distances_from(*grid, target);
      ASSERT_EQ(distances.size(), grid->routers());
      for (const auto& [here, distance] : distances) {
        diameter = std::max(diameter, distance);
        if (here == target) continue;
        for (const auto& order : kDimensionOrders) {
          const HopQuery query{here, target, order.value};
          for (unsigned choice = 0; choice < grid->minimal_hop(query, 0).choices; ++choice) {
            const Hop hop = grid->minimal_hop(query, choice);
            EXPECT_EQ(distances.at(hop.next), distance - 1);
            expect_wired(*grid, here, hop);
          }
        }
      }
    }
    EXPECT_EQ(grid->diameter(), diameter);
  }
}

TEST(Topology, CountsItsLinksAndNumbersRoutersLowDimensionFirst) {
  const std::vector<DimensionParams> shape{{3, 2, 5}, {4, 1, 9}};
  EXPECT_EQ(count_links(*grid_of<HyperX>(shape)), 12 * (2 * 2 + 3));
  EXPECT_EQ(count_links(*grid_of<Torus>(shape)), 12 * (2 * 2 + 2));
  EXPECT_EQ(count_links(*grid_of<Mesh>(shape)), 2 * (4 * 2 * 2 + 3 * 3));

  const auto grid = grid_of<HyperX>(shape);
  for (RouterId router = 0; router < 12; ++router) {
    EXPECT_EQ(grid->coordinate(router, grid->dimensions()[0]), router % 3);
    EXPECT_EQ(grid->coordinate(router, grid->dimensions()[1]), router / 3);
  }
  const Hop low = grid->minimal_hop({0, 11, DimensionOrder::low_first}, 0);
  const Hop high = grid->minimal_hop({0, 11, DimensionOrder::high_first}, 0);
  EXPECT_EQ(std::tuple(low.next, low.links, low.delay), std::tuple(2, 2, 5));
  EXPECT_EQ(std::tuple(high.next, high.links, high.delay), std::tuple(9, 1, 9));
}

TEST(Topology, ATorusOffersBothDirectionsOnlyHalfWayRound) {
  const auto ring = grid_of<Torus>({{6}});
  EXPECT_EQ(ring->minimal_hop({1, 3}, 0).choices, 1);
  EXPECT_EQ(ring->minimal_hop({1, 4}, 0).choices, 2);
  EXPECT_EQ(ring->minimal_hop({1, 4}, 0).next, 2);
  EXPECT_EQ(ring->minimal_hop({1, 4}, 1).next, 0);
}

TEST(Topology, AnOverrideCoversBothDirectionsOfEveryParallelLinkAndNoOther) {
  const auto grid = grid_of<HyperX>({{3, 2}, {2}});
  grid->set_link_delay(2, 0, 40);
  grid->for_each_link([](Address from, const Wire& wire) {
    const bool overridden = std::set{from.router, wire.to.router} == std::set<RouterId>{0, 2};
    EXPECT_EQ(wire.delay, overridden ? 40 : 1);
  });
  EXPECT_EQ(grid->minimal_hop({0, 2}, 0).delay, 40);
  EXPECT_EQ(grid->minimal_hop({2, 0}, 0).delay, 40);
}

TEST(Topology, RefusesBadOverrides) {
  const auto cube = cube_of(3);
  const auto set = [&](RouterId a, RouterId b, Delay delay) {
    return refusal_of([&] { cube->set_link_delay(a, b, delay); });
  };
  for (const auto& [a, b] : {std::pair(0, 3), {0, 0}, {0, 8}, {8, 0}}) {
    EXPECT_THAT(set(a, b, 5), StartsWith("between: no link"));
  }
  EXPECT_THAT(set(0, 1, 0), StartsWith("delay:"));
  EXPECT_THAT(set(0, 1, kMaxLinkDelay + 1), StartsWith("delay:"));
  EXPECT_EQ(set(0, 1, kMaxLinkDelay), "accepted");
  EXPECT_THAT(set(1, 0, 5), HasSubstr("twice"));
}

TEST(Topology, AcceptsEachLimitAndRefusesOneMore) {
  const auto build = [](const GridParams& params) { return refusal_of([&] { const HyperX built(params); }); };
  EXPECT_EQ(build({std::vector<DimensionParams>(18)}), "accepted");
  EXPECT_THAT(build({std::vector<DimensionParams>(19)}), HasSubstr("262144 routers"));
  EXPECT_THAT(build({std::vector<DimensionParams>(64)}), HasSubstr("262144 routers"));
  EXPECT_EQ(build({{{256}}}), "accepted");
  EXPECT_THAT(build({{{257}}}), HasSubstr("256 ports"));
  EXPECT_THAT(build({{{2, 65'537}}}), HasSubstr("256 ports"));
  EXPECT_THAT(build({{}, 257}), HasSubstr("256 ports"));
  EXPECT_THAT(build({{{0}}}), StartsWith("shape:"));
  EXPECT_THAT(build({{{2, 0}}}), StartsWith("links_per_pair:"));
  EXPECT_THAT(build({{{2, 1, 0}}}), StartsWith("link_delay:"));
  EXPECT_THAT(build({{}, 0}), StartsWith("terminals_per_router:"));
  EXPECT_THAT(build({{}, 1, kMaxLinkDelay + 1}), StartsWith("terminal_delay:"));
}

}  // namespace
}  // namespace flitwave::topology_test
