// The routings that serve one kind of topology: O1TURN and ROMM on meshes, PAR and its kin on dragonflies.
#include <map>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/route_selector.hpp"
#include "flitwave/models/topology/dragonfly.hpp"
#include "models/helpers.hpp"
#include "support/refusals.hpp"

namespace flitwave::named_routings_test {
namespace {

using testing::HasSubstr;

/// Each router after the first, with the lowest class that is allowed on the way there.
using Path = std::vector<std::pair<RouterId, unsigned>>;

/// Routes packets by hand. Only the listed outputs have queues.
struct Walker final : Congestion {
  explicit Walker(std::unique_ptr<Routing> made) : routing(std::move(made)), selector(*routing) {}

  FlitCount flits(Port output) override {
    return queued[{at.router, routing->topology().output({at.router, output}).to.router}];
  }

  Path walk(RouterId from, RouterId to) {
    Header header{{to, 0}};
    Path path;
    at = {from, 0};
    for (VcClass held = kNoClass; path.size() < 50;) {
      const Decision decision = selector.select(header, at, held, *this, random);
      if (decision.ejects()) break;
      at = routing->topology().output({at.router, decision.port}).to;
      path.emplace_back(at.router, held = static_cast<VcClass>(lowest_bit(decision.classes)));
    }
    EXPECT_EQ(at.router, to);
    return path;
  }

  void expect_chances(RouterId from, RouterId to, const std::map<Path, double>& chances) {
    constexpr int kPackets = 6000;
    std::map<Path, double> shares;
    for (int packet = 0; packet < kPackets; ++packet) shares[walk(from, to)] += 1.0 / kPackets;
    EXPECT_EQ(shares.size(), chances.size());
    for (const auto& [path, chance] : chances)
      EXPECT_NEAR(shares[path], chance, sampling_error(chance, kPackets));
  }

  std::unique_ptr<Routing> routing;
  RouteSelector selector;
  std::map<std::pair<RouterId, RouterId>, FlitCount> queued;  // by the two ends of a link
  Address at;
  Random random = seeded();
};

TEST(O1Turn, TakesEitherOrderAtRandomOrByItsQueue) {
  const auto mesh = grid_of<Mesh>({{3}, {3}});
  const Path high_first{{3, 0}, {4, 0}, {5, 0}};
  const Path low_first{{1, 1}, {2, 1}, {5, 1}};
  Walker oblivious(make_o1turn_routing(mesh, {}));
  Walker adaptive(make_adaptive_o1turn_routing(mesh, {}));
  oblivious.queued = adaptive.queued = {{{0, 3}, 1}, {{1, 2}, 50}};
  oblivious.expect_chances(0, 5, {{high_first, 0.5}, {low_first, 0.5}});
  adaptive.expect_chances(0, 5, {{low_first, 1}});
}

TEST(Romm, HasThePathsAndChancesOfOneDrawFromTheBoxBetweenTheEnds) {
  const auto mesh = grid_of<Mesh>({{4}, {3}, {2}});
  for (const auto& [name, order] : kDimensionOrders) {
    Walker walker(make_romm_routing(mesh, {.order = order}));
    const Routing& routing = *walker.routing;
    for (const auto& [from, to] : {std::pair<RouterId, RouterId>{3, 21}, {13, 3}, {9, 1}}) {
      std::vector<RouterId> box = id_range(0, mesh->routers());
      std::erase_if(box, [&, from = from, to = to](RouterId via) {
        return routing.shortest(from, via).hops + routing.shortest(via, to).hops >
               routing.shortest(from, to).hops;
      });
      std::map<Path, double> chances;
      for (const RouterId via : box) {
        Path path;
        routing.walk(from, via, [&](RouterId next) { path.emplace_back(next, 0); });
        routing.walk(via, to, [&](RouterId next) { path.emplace_back(next, 1); });
        chances[path] += 1.0 / static_cast<double>(box.size());
      }
      walker.expect_chances(from, to, chances);
    }
  }
}

// On this dragonfly, router 3 reaches router 4 by way of router 0, whose global link leads to router 7.
const auto kDragonfly = std::make_shared<Dragonfly>(DragonflyParams{});

TEST(Par, DetoursAtTheGlobalLinkWhoseQueueTheSourceCannotSee) {
  Walker par(make_par_routing(kDragonfly, {.candidate_count = 32}));
  Walker ugal(make_ugal_routing(kDragonfly, {}));
  EXPECT_EQ(par.walk(3, 4), (Path{{0, 1}, {7, 0}, {4, 2}}));
  par.queued = ugal.queued = {{{0, 7}, 100}};
  for (int packet = 0; packet < 100; ++packet) {
    EXPECT_EQ(ugal.walk(3, 4)[1].first, 7);
    const Path path = par.walk(3, 4);
    EXPECT_EQ(path[0].first, 0);
    EXPECT_NE(path[1].first, 7);
    EXPECT_LE(path.size(), 7);
  }
}

TEST(DragonflyUgal, DetoursOnlyPastTwiceTheOtherQueuePlusTheBias) {
  Walker walker(make_dragonfly_ugal_routing(kDragonfly, {.weight = Weight::hops, .bias = 30}));
  const auto share_of_detours = [&](FlitCount minimal, RouterId to) {
    walker.queued = {{{0, 7}, minimal}, {{0, 1}, 5}, {{0, 2}, 5}, {{0, 3}, 5}, {{0, 11}, 5}};
    if (to == 1) walker.queued[{0, 1}] = minimal;
    double share = 0;
    for (int packet = 0; packet < 1000; ++packet) share += walker.walk(0, to)[0].first == to ? 0 : 0.001;
    return share;
  };
  EXPECT_EQ(share_of_detours(2 * 5 + 30, 7), 0);
  EXPECT_NEAR(share_of_detours(2 * 5 + 31, 7), 7.0 / 9,
              sampling_error(7.0 / 9, 1000));  // a third group was drawn
  EXPECT_EQ(share_of_detours(500, 1), 0);
}

TEST(MinimalAdaptive, InDimensionOrderKeepsAPacketInItsOneEscapeVc) {
  const Scenario scenario = parse_scenario(
      "{topology: {kind: mesh, shape: [3, 3]}, routing: {algorithm: minimal_adaptive, selection: "
      "dimension_order}, traffic: {load: 0.1}}",
      "s.yaml");
  const Routing& routing = *scenario.fabric.routing;
  for (const auto& [held, vcs] : {std::pair<VcClass, VcMask>{kNoClass, 0b1111}, {1, 0b1111}, {0, 0b0001}}) {
    std::vector<Route> routes;
    routing.list_routes({.here = 0, .target = 8, .vc_class = held}, routes);
    ASSERT_EQ(routes.size(), 1);
    EXPECT_EQ(routes[0].hop.next, 3);
    EXPECT_EQ(scenario.fabric.router.vc_map(routing).vcs_of(0, routes[0].classes), vcs);
  }
}

TEST(NamedRoutings, AreRefusedByNameElsewhere) {
  for (const char* name : {"o1turn", "adaptive_o1turn", "romm", "par", "dragonfly_ugal"})
    expect_refused("topology: {kind: torus, shape: [4, 4]}\n",
                   {{fmt::format("routing: {{algorithm: ^{}}}", name), fmt::format("{} needs a", name)}});
  EXPECT_THAT(refusal("{topology: {kind: mesh, shape: [3, 3]}, routing: {algorithm: romm}, router: "
                      "{switching: deflection}}"),
              HasSubstr("needs minimal routing"));
}

TEST(NamedRoutings, DrainAnOverloadWithTwoFlitBuffersAndTheFewestVcs) {
  const char* const mesh = "{kind: mesh, shape: [4, 3, 2]}";
  const char* const dragonfly =
      "{kind: dragonfly, routers_per_group: 3, global_links: 2, groups: 4, terminals_per_router: 2}";
  for (const auto& [name, topology, vcs] : {std::tuple{"o1turn", mesh, 2},
                                            {"adaptive_o1turn", mesh, 2},
                                            {"romm", mesh, 2},
                                            {"par", dragonfly, 5},
                                            {"dragonfly_ugal", dragonfly, 4}}) {
    const Json results =
        simulate(fmt::format("{{topology: {}, router: {{vcs: {}, buffer_flits: 2}}, routing: {{algorithm: "
                             "{}, bias: 0}}, traffic: {{packets_per_terminal: 200}}}}",
                             topology, vcs, name));
    EXPECT_EQ(results["status"], "ok") << name;
    EXPECT_EQ(figure(results, "packets.delivered"), 24 * 200) << name;
    EXPECT_EQ(figure(results, "detours.fraction") > 0, topology == dragonfly) << name;
  }
}

TEST(O1Turn, HalvesTheLoadThatTransposePutsOnTheBusiestLink) {
  const Json results = simulate(
      "{topology: {kind: mesh, shape: [8, 8]}, routing: {algorithm: o1turn}, traffic: {pattern: transpose}, "
      "run: {warmup: 0, measure: 10}}");
  EXPECT_NEAR(figure(results, "bounds.ideal_throughput"), 2.0 / 7, 1e-6);
}

}  // namespace
}  // namespace flitwave::named_routings_test
