// The analyses against twins that follow every path of every packet.
#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include <gmock/gmock.h>

#include "flitwave/models/analysis/deadlock_proof.hpp"
#include "flitwave/models/analysis/dependencies.hpp"
#include "flitwave/models/analysis/performance.hpp"
#include "flitwave/models/topology/butterfly.hpp"
#include "flitwave/models/topology/dragonfly.hpp"
#include "flitwave/models/topology/fat_tree.hpp"
#include "flitwave/models/topology/faults.hpp"
#include "flitwave/models/topology/regular_graphs.hpp"
#include "flitwave/models/topology/up_down.hpp"
#include "models/analysis_fabrics.hpp"

namespace flitwave::analysis_test {
namespace {

/// Links go one way round, and only the even routers have a terminal. The lane rises on passing router 0.
class OneWayRing final : public Topology {
 public:
  std::string description() const override { return "one-way ring"; }
  RouterId routers() const override { return 6; }
  TerminalId terminals() const override { return 3; }
  Port ports(RouterId router) const override { return router % 2 == 0 ? 2 : 1; }
  Address injection(TerminalId terminal) const override { return {2 * terminal, 1}; }
  Address ejection(TerminalId terminal) const override { return injection(terminal); }
  Delay terminal_delay(TerminalId terminal) const override { return 1 + terminal; }
  unsigned diameter() const override { return 5; }
  VcClass lanes() const override { return 2; }

  Wire output(Address from) const override {
    if (from.port == 1) return {Wire::Kind::terminal, {}, from.router / 2, terminal_delay(from.router / 2)};
    return {Wire::Kind::router, {(from.router + 1) % 6, 0}, 0, 1 + from.router};
  }

  Hop minimal_hop(const HopQuery& query, unsigned /*choice*/) const override {
    const Wire wire = output({query.here, 0});
    return {.next = wire.to.router, .delay = wire.delay, .lane = query.here == 0 || query.lane == 1};
  }
};

/// Corrects any differing coordinate, with a class for each hop.
class AnyDimension final : public Routing {
 public:
  explicit AnyDimension(const std::shared_ptr<const Topology>& topology)
      : Routing(topology, {},
                {.vc_classes = static_cast<VcClass>(topology->diameter()), .adaptive_hops = true}) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const auto& hyperx = dynamic_cast<const HyperX&>(topology());
    for (const Grid::Dimension& dimension : hyperx.dimensions()) {
      const std::uint32_t to = hyperx.coordinate(query.target, dimension);
      if (to == hyperx.coordinate(query.here, dimension)) continue;
      routes.push_back({hyperx.hop_to(query.here, dimension, to),
                        bit(query.vc_class == kNoClass ? 0 : query.vc_class + 1)});
    }
  }
};

std::vector<std::shared_ptr<const Topology>> small_topologies() {
  const auto uneven = std::make_shared<Torus>(GridParams{{{4, 1, 3}, {2, 2, 1}}, 1, 2});
  uneven->set_link_delay(1, 2, 9);
  const auto butterfly =
      std::make_shared<Butterfly>(ButterflyParams{.stage_delays = {1, 3}, .second_pass = true});
  const auto damaged = [](const std::shared_ptr<const Topology>& healthy, std::size_t links,
                          RouterId router) {
    Faults faults(healthy);
    faults.kill_random_links(links, 1);
    faults.kill_router(router);
    return faults.survivor(DimensionOrder::high_first);
  };
  const auto one_way = std::make_shared<Graph>(shuffle_exchange({.directed = true}), "one-way shuffle");
  return {
      uneven,
      grid<HyperX>(2, 3),
      grid<HyperX>(3, 2, 2),
      grid<HyperX>(2, 0, 3),
      grid<Mesh>(3, 2),
      grid<Torus>(5, 1),
      std::make_shared<OneWayRing>(),
      butterfly,
      std::make_shared<FatTree>(FatTreeParams{.level_delays = {2, 1}}),
      std::make_shared<Dragonfly>(DragonflyParams{.routers_per_group = 2, .global_links = 1, .groups = 3}),
      damaged(grid<Mesh>(3, 2), 3, 4),
      damaged(butterfly, 4, 5),
      std::make_shared<UpDown>(damaged(one_way, 1, 7), 2)};
}

struct Taken {
  Address from;
  VcClass vc_class;
};
using Path = std::vector<Taken>;
using VisitPath = std::function<void(const Path&, double chance)>;

void follow(const Routing& routing, Address at, RouterId intermediate, RouterId destination, Path path,
            double chance, const VisitPath& visit) {
  const Leg leg = intermediate == at.router   ? Leg::turning
                  : intermediate == kNoRouter ? Leg::direct
                                              : Leg::outbound;
  if (leg == Leg::turning) intermediate = kNoRouter;
  const RouterId target = leg == Leg::outbound ? intermediate : destination;
  if (target == at.router) return visit(path, chance);
  if (leg == Leg::direct && !path.empty() && routing.reconsiders(at, path.back().vc_class)) {
    for (RouterId late = 0; late < routing.topology().routers(); ++late) {
      if (late != at.router) follow(routing, at, late, destination, path, 0, visit);
    }
  }
  std::vector<Route> routes;
  routing.list_routes({at.router, target, at.port, path.empty() ? kNoClass : path.back().vc_class, leg},
                      routes);
  for (const Route& route : routes) {
    const double share =
        chance * route.lots / total_lots(routes) / route.hop.links / std::popcount(route.classes);
    for (Port port = route.hop.port; port < route.hop.port + route.hop.links; ++port) {
      for_each_bit(route.classes, [&](unsigned vc_class) {
        path.push_back({{at.router, port}, static_cast<VcClass>(vc_class)});
        follow(routing, routing.topology().output({at.router, port}).to, intermediate, destination, path,
               share, visit);
        path.pop_back();
      });
    }
  }
}

void for_each_path(const Routing& routing, TerminalId from, TerminalId to, const VisitPath& visit) {
  const Topology& topology = routing.topology();
  if (!Connectivity(topology)(from, to)) return;
  const auto by_way_of = [&](RouterId intermediate, double chance) {
    follow(routing, topology.injection(from), intermediate, topology.ejection(to).router, {}, chance, visit);
  };
  if (routing.traits().intermediates != Intermediates::always) by_way_of(kNoRouter, 1);
  if (routing.traits().intermediates == Intermediates::never) return;
  const std::span<const RouterId> pool = topology.intermediates(topology.injection(from).router);
  for (const RouterId router : pool) by_way_of(router, 1.0 / pool.size());
  for (RouterId router = 0; pool.empty() && router < topology.routers(); ++router)
    by_way_of(router, 1.0 / topology.routers());
}

PacketTiming timing(FlitCount window) {
  return {.head_delay = 3,
          .store_and_forward = true,
          .output_credits =
              [window](RouterId, const Wire& wire) {
                return CreditWindow{window, window + 2 * wire.delay - 2};
              },
          .injection_credits =
              [window](TerminalId id) {
                return CreditWindow{window, window + id % 3};
              }};
}

/// Sums link loads and latency packet by packet.
struct NaiveCarrier {
  const Routing& routing;
  PacketTiming timing;
  Wiring wiring{routing.topology()};
  std::vector<double> link_flits = std::vector<double>(wiring.channels());
  double cycles = 0;
  double packets = 0;

  void send(TerminalId from, TerminalId to, const PacketLengths& lengths, double count) {
    const Topology& topology = routing.topology();
    packets += Connectivity(topology)(from, to) ? count : 0;
    for_each_path(routing, from, to, [&](const Path& path, double chance) {
      Delay wires = topology.terminal_delay(from) + topology.terminal_delay(to);
      const auto loop_from = [&](Address output) {
        return timing.output_credits(output.router, topology.output(output)).loop;
      };
      const FlitCount window = timing.injection_credits(from).window;
      Delay loop = std::max(timing.injection_credits(from).loop, loop_from(topology.ejection(to)));
      for (const Taken& taken : path) {
        link_flits[wiring.channel(taken.from)] += count * chance * lengths.mean();
        wires += topology.output(taken.from).delay;
        loop = std::max(loop, loop_from(taken.from));
      }
      cycles += count * chance * lengths.mean_of([&](FlitCount flits) {
        const FlitCount refills = (flits - 1) / window;
        return (path.size() + 1) * (timing.head_delay + flits - 1) + wires + flits +
               refills * (loop - window);
      });
    });
  }

  void send(const Flow& flow) {
    const TerminalId terminals = routing.topology().terminals();
    flow.for_each_source(terminals, [&](TerminalId from) {
      for (TerminalId to = 0; to < terminals; ++to) {
        const double count = flow.packet_chance() * flow.pattern->chance(from, to);
        send(from, to, flow.lengths, count);
        if (flow.reply && Connectivity(routing.topology())(from, to))
          send(to, from, PacketLengths(flow.reply->flits), count);
      }
    });
  }
};

Traffic mixed_traffic(const Topology& topology) {
  return {.flows = {
              {.pattern = make_random_permutation(topology, {}), .lengths = PacketLengths({{1, 3}, {9, 1}})},
              {.pattern = make_hotspot(topology, {.hotspots = {1}}),
               .sources = {2, 0},
               .lengths = PacketLengths(4),
               .load = 0.3,
               .reply = Reply{.flits = 7}}}};
}

void expect_carried_as_by_twin(const Routing& routing, const PacketTiming& timing) {
  SCOPED_TRACE(routing.topology().description());
  const Traffic traffic = mixed_traffic(routing.topology());
  NaiveCarrier twin{routing, timing};
  for (const Flow& flow : traffic.flows) twin.send(flow);
  Demand demand(traffic, routing.topology());
  const CarriedDemand carried = carry(routing, twin.wiring, demand, timing);
  EXPECT_THAT(carried.link_flits, testing::Pointwise(testing::DoubleNear(1e-9), twin.link_flits));
  EXPECT_NEAR(carried.zero_load_latency, twin.cycles / twin.packets, 1e-9);
}

TEST(CarriedDemand, MinimalRoutingMatchesEveryPathFollowed) {
  for (const auto& topology : small_topologies())
    expect_carried_as_by_twin(*make_minimal_routing(topology, {}), timing(2));
}

TEST(CarriedDemand, ValiantRoutingMatchesEveryPathFollowed) {
  for (const auto& topology : small_topologies())
    expect_carried_as_by_twin(*make_valiant_routing(topology, {}), timing(9));
}

TEST(CarriedDemand, O1TurnAndRommMatchEveryPathFollowed) {
  for (MakeRouting* make : {make_o1turn_routing, make_romm_routing}) {
    expect_carried_as_by_twin(*make(grid<Mesh>(4, 2), {}), timing(2));
    expect_carried_as_by_twin(*make(std::make_shared<Mesh>(GridParams{{{3, 2, 4}, {2}, {2, 1, 2}}, 2}), {}),
                              timing(2));
  }
}

TEST(IdealPerformance, NeitherMinimalNorValiantBeatsTheAdaptiveBound) {
  for (const auto& topology : small_topologies()) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      const Traffic traffic = steady(*topology, make_random_permutation, {.seed = seed});
      Demand demand(traffic, *topology);
      if (demand.flits() == 0) continue;
      const auto ideal = [&](MakeRouting* make) {
        return ideal_performance(make(topology, {}), demand, timing(4)).throughput.ideal;
      };
      EXPECT_GE(ideal(make_ugal_routing) + 1e-9,
                std::max(ideal(make_minimal_routing), ideal(make_valiant_routing)));
    }
  }
}

using HeldVc = std::tuple<RouterId, Port, unsigned>;
using Waits = std::set<std::pair<HeldVc, HeldVc>>;

Waits naive_waits(const Routing& routing, const VcMap& vc_map) {
  const auto held = [&](const Taken& taken) {
    return HeldVc{taken.from.router, taken.from.port, lowest_bit(vc_map.vcs_of(0, bit(taken.vc_class)))};
  };
  Waits waits;
  for (TerminalId from = 0; from < routing.topology().terminals(); ++from) {
    for (TerminalId to = 0; to < routing.topology().terminals(); ++to) {
      for_each_path(routing, from, to, [&](const Path& path, double) {
        for (std::size_t hop = 1; hop < path.size(); ++hop)
          waits.emplace(held(path[hop - 1]), held(path[hop]));
      });
    }
  }
  return waits;
}

bool has_cycle(Waits waits) {
  std::set<HeldVc> waiting;
  do {
    waiting.clear();
    for (const auto& wait : waits) waiting.insert(wait.first);
  } while (std::erase_if(waits, [&](const auto& wait) { return !waiting.contains(wait.second); }) > 0);
  return !waits.empty();
}

/// Returns how many of the VC counts up to the routing's need can deadlock.
unsigned expect_verdicts_as_by_twin(const Routing& routing) {
  const Wiring wiring(routing.topology());
  const ChannelDependencies dependencies(routing, wiring);
  const unsigned classes = routing.traits().vc_classes;
  unsigned unsafe = 0;
  for (unsigned vcs = 1; vcs <= classes; ++vcs) {
    SCOPED_TRACE(routing.topology().description() + ", VCs: " + std::to_string(vcs));
    const VcMap vc_map(vcs, 1, classes);
    const Waits waits = naive_waits(routing, vc_map);
    const std::vector<HeldVcs> cycle = dependencies.find_cycle(vc_map, 0);
    EXPECT_EQ(!cycle.empty(), has_cycle(waits));
    EXPECT_TRUE(vcs < classes || cycle.empty());
    const auto held = [&](std::size_t index) {
      const HeldVcs& entry = cycle[index % cycle.size()];
      return HeldVc{entry.from.router, entry.from.port, lowest_bit(entry.vcs)};
    };
    for (std::size_t index = 0; index < cycle.size(); ++index)
      EXPECT_TRUE(waits.contains({held(index), held(index + 1)}));
    unsafe += cycle.empty() ? 0 : 1;
  }
  return unsafe;
}

TEST(ChannelDependencies, VerdictAndCycleMatchEveryPathFollowed) {
  for (MakeRouting* make : {make_minimal_routing, make_valiant_routing, make_ugal_routing}) {
    unsigned unsafe = 0;
    for (const auto& topology : small_topologies()) unsafe += expect_verdicts_as_by_twin(*make(topology, {}));
    EXPECT_GT(unsafe, 0);
  }
}

TEST(ChannelDependencies, TheRoutingsOfMeshesAndDragonfliesMatchEveryPathFollowed) {
  for (MakeRouting* make : {make_o1turn_routing, make_adaptive_o1turn_routing, make_romm_routing})
    EXPECT_EQ(expect_verdicts_as_by_twin(*make(grid<Mesh>(3, 2), {})), 1);
  const auto dragonfly =
      std::make_shared<Dragonfly>(DragonflyParams{.routers_per_group = 3, .global_links = 1, .groups = 3});
  for (MakeRouting* make : {make_par_routing, make_dragonfly_ugal_routing})
    EXPECT_GT(expect_verdicts_as_by_twin(*make(dragonfly, {})), 0);
}

TEST(ChannelDependencies, FollowsEveryChoiceOfPerHopAdaptiveRouting) {
  EXPECT_GT(expect_verdicts_as_by_twin(AnyDimension(grid<HyperX>(2, 4))), 0);
  EXPECT_GT(expect_verdicts_as_by_twin(AnyDimension(grid<HyperX>(3, 2))), 0);
}

struct AlwaysOnePort final : Routing {
  explicit AlwaysOnePort(Port chosen) : Routing(grid<Mesh>(3, 1), {}, {}), port(chosen) {}
  void list_routes(const RouteQuery& /*query*/, std::vector<Route>& routes) const override {
    routes.push_back({{.port = port}, 1});
  }
  Port port;
};

TEST(DependencyCycle, RefusesAPortThatLeadsToNoRouter) {
  for (const Port port : {0, 1, 2, 3, 255}) {  // a terminal's, off either end, and two that do not exist
    EXPECT_THAT([&] { dependency_cycle(AlwaysOnePort(port)); },
                testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("leads to no router")));
  }
}

}  // namespace
}  // namespace flitwave::analysis_test
