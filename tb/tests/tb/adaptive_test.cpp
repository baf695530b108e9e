// The routings that have escape VCs.
#include <map>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/route_selector.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::adaptive_test {
namespace {

using testing::HasSubstr;

struct Queues final : Congestion {
  FlitCount flits(Port output) override { return now[output]; }
  double lasting(Port output) override { return lately[output]; }

  std::map<Port, FlitCount> now;
  std::map<Port, double> lately;
};

/// The first hop from router 0 to 5 of a 4x4 HyperX, whose own hop is by port 4. Port 1 is as short, and
/// ports 2, 3, 5 and 6 lead sideways.
Port first_hop(Queues queues, VcClass vc_class = kNoClass, Port input = 0) {
  const auto routing = make_adaptive_routing(std::make_shared<HyperX>(GridParams{{{4}, {4}}}), {});
  Header header{{5, 0}};
  Random random(1, Purpose::routing, 0);
  return RouteSelector(*routing).select(header, {0, input}, vc_class, queues, random).port;
}

TEST(Adaptive, LeavesDimensionOrderOnlyForAQueueThatIsMuchShorterAndHasBeenSo) {
  constexpr VcClass kNoDetoursLeft = 1 + 3;
  const auto queues = [](std::map<Port, FlitCount> now, bool lasted) {
    Queues set;
    set.now = std::move(now);
    if (lasted) set.lately.insert(set.now.begin(), set.now.end());
    return set;
  };
  EXPECT_EQ(first_hop(queues({{4, 7}}, false)), 4);
  EXPECT_EQ(first_hop(queues({{4, 9}}, false)), 1);
  EXPECT_EQ(first_hop(queues({{4, 3}}, true)), 1);

  const auto with_own = [&](FlitCount own) {
    return queues({{1, 10}, {2, 30}, {3, 30}, {4, own}, {5, 30}, {6, 30}}, true);
  };
  EXPECT_EQ(first_hop(with_own(3 * 10 + 1), kNoDetoursLeft, 5), 4);
  EXPECT_EQ(first_hop(with_own(3 * 10 + 3), kNoDetoursLeft, 5), 1);

  const Queues one_way_out = queues({{1, 40}, {2, 40}, {3, 40}, {4, 40}, {5, 40}}, true);
  EXPECT_EQ(first_hop(one_way_out), 6);
  EXPECT_EQ(first_hop(one_way_out, kNoDetoursLeft - 1, 5), 6);
  EXPECT_EQ(first_hop(one_way_out, kNoDetoursLeft, 5), 4);
  EXPECT_EQ(first_hop(one_way_out, 0, 3), 4) << "on the escape VC";
}

TEST(Adaptive, FinishesADimensionOfAMeshButDoesNotUndoADetourOnAHyperX) {
  const auto mesh = std::make_shared<Mesh>(GridParams{{{4}, {4}}});
  const auto routing = make_adaptive_routing(mesh, {});
  const Address from_the_west = mesh->output({0, 1}).to;
  Header header{{15, 0}};
  Queues idle;
  Random random(1, Purpose::routing, 0);
  const Port port = RouteSelector(*routing).select(header, from_the_west, 1, idle, random).port;
  EXPECT_EQ(mesh->output({from_the_west.router, port}).to.router, 2);
  EXPECT_EQ(first_hop({}, 1 + 1, 3), 4);
}

TEST(Adaptive, CarriesWhatTheBestOtherRoutingDoes) {
  // Each load is nine tenths of the other routing's saturation, and beyond that of at least one more.
  for (const auto& [topology, pattern, load] : std::vector<std::tuple<std::string, std::string, double>>{
           {"{kind: hypercube, dimensions: 5}", "bit_complement", 0.9},
           {"{kind: hypercube, dimensions: 6}", "transpose", 0.84},
           {"{kind: hyperx, shape: [8], terminals_per_router: 8}", "bit_complement", 0.36},
           {"{kind: mesh, shape: [4, 4]}", "bit_complement", 0.42},
           {"{kind: torus, shape: [8, 8]}", "tornado", 0.29},
           {"{kind: dragonfly, routers_per_group: 4, global_links: 2, terminals_per_router: 2}", "next_group",
            0.36}}) {
    const std::string scenario = fmt::format(
        "{{topology: {}, router: {{vcs: 8}}, routing: {{algorithm: adaptive}}, traffic: {{pattern: {}, load: "
        "{}}},"
        " run: {{warmup: 2000, measure: 2000}}}}",
        topology, pattern, load);
    SCOPED_TRACE(scenario);
    const Json loaded = simulate(scenario);
    EXPECT_NEAR(figure(loaded, "throughput.accepted"), load, 0.02 * load);
    EXPECT_LT(figure(loaded, "latency.mean"), 5 * figure(loaded, "bounds.zero_load_latency"));
    const std::string light = fmt::format("traffic.load={}", load / 10);
    const double minimal = figure(simulate(scenario, {light, "routing.algorithm=minimal"}), "latency.mean");
    EXPECT_NEAR(figure(simulate(scenario, {light}), "latency.mean"), minimal, 0.03 * minimal);
  }
}

/// Follows each head's VCs between routers.
struct EscapeWatch final : SwitchObserver {
  explicit EscapeWatch(Fabric& watched) : fabric(watched) { fabric.add_observer(*this); }

  void vc_granted(RouterId router, Crossing route, PacketSlot slot, Vc output_vc) override {
    if (!fabric.topology().output({router, route.output}).to_router()) return;
    const PacketId id = fabric.packets()[slot].message.id;
    if (output_vc < fabric.topology().lanes()) {
      escaped.insert(id);
    } else {
      returned += escaped.count(id);
    }
  }

  Fabric& fabric;
  std::set<PacketId> escaped;
  std::size_t returned = 0;
};

TEST(Escape, DrainsAFabricWhoseOtherVcsWaitInACircle) {
  for (const char* algorithm : {"adaptive", "minimal_adaptive"}) {
    for (const char* router :
         {"{vcs: 3, buffer_flits: 2}", "{vcs: 3, buffer_flits: 5, speculative: true}",
          "{vcs: 3, buffer_flits: 2, queueing: combined, speedup: 2, output_buffer_flits: 9}"}) {
      const Json found = in_child([&] {
        const Scenario scenario = parse_scenario(
            fmt::format("{{topology: {{kind: torus, shape: [7]}}, router: {}, routing: {{algorithm: {}}},"
                        " traffic: {{pattern: tornado, packets_per_terminal: 40, packet_flits: [1, 4, 9]}}}}",
                        router, algorithm),
            "s.yaml");
        Simulation& simulation = Simulation::elaborate(scenario);
        const EscapeWatch watch(simulation.fabric());
        const Results results = simulation.run();
        return Json::array({results.all.latency.count(), !watch.escaped.empty(), watch.returned});
      });
      EXPECT_EQ(found, Json::array({7 * 40, true, 0})) << algorithm << router;
    }
  }
}

TEST(Escape, IsProvedFreeOfDeadlockOnlyWithAVcForEachLane) {
  const Folder folder;
  folder.write(
      "s.yaml",
      "{topology: {kind: torus, shape: [5, 5]}, routing: {algorithm: adaptive, allow_deadlock: true}}");
  for (const int vcs : {1, 3}) {
    folder.run(fmt::format("flitwave analyze s.yaml --json a.json --set router.vcs={}", vcs));
    EXPECT_EQ(folder.json("a.json")["deadlock_free"], vcs == 3);
    EXPECT_EQ(folder.json("a.json")["vcs_needed"], 2 + 1);
  }
}

TEST(Escape, IsExplainedAndCountedLikeAnyOtherHop) {
  const Folder folder;
  const std::string scenario =
      "{topology: {kind: mesh, shape: [4, 4]}, router: {vcs: 2}, routing: {algorithm: minimal_adaptive},"
      " traffic: {packets_per_terminal: 60, packet_flits: 12}}";
  for (const PacketRow& packet : simulate_logged(scenario).packets) {
    const auto apart = [](int a, int b) { return std::abs(a - b); };
    ASSERT_EQ(packet.hops, apart(packet.from % 4, packet.to % 4) + apart(packet.from / 4, packet.to / 4));
    ASSERT_EQ(packet.path.size(), packet.hops + 1);
  }
  folder.write("s.yaml", scenario);
  const ProgramRun run =
      folder.run("flitwave explain s.yaml --packet slowest --set routing.algorithm=adaptive");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("Weight"));
}

TEST(Escape, IsRefusedWhereAHeadCouldNotTakeIt) {
  expect_refused("topology: {kind: mesh, shape: [3, 3]}\nrouting: {algorithm: adaptive}\nrouter: ",
                 {{"{vcs: ^1}", "needs at least 2 VCs"},
                  {"{queueing: ^virtual_output}", "escape VC"},
                  {"{queueing: output, output_buffer_flits: ^3}", "hold the longest packet"},
                  {"{switching: ^deflection}", "needs minimal routing"}});
}

}  // namespace
}  // namespace flitwave::adaptive_test
