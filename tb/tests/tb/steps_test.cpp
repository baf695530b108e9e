// The step model: against a naive twin, and against the papers' claims.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/tb/sim/step_run.hpp"
#include "models/helpers.hpp"
#include "support/simulate.hpp"

namespace flitwave::steps_test {
namespace {

constexpr const char* kTranspose = "traffic.pattern=transpose";
constexpr const char* kPermutation = "traffic.pattern=random_permutation";
constexpr const char* kValiant = "routing.algorithm=valiant";

std::string sized(const std::string& kind, unsigned dimensions) {
  return fmt::format("{{kind: {}, dimensions: {}}}", kind, dimensions);
}

Scenario step_scenario(const std::string& topology, const Settings& settings, unsigned seed = 1) {
  return parse_scenario(fmt::format("{{topology: {}, run: {{seed: {}}}}}", topology, seed), "s.yaml",
                        settings, Model::steps);
}

Json stepped(const std::string& topology, const Settings& settings, unsigned seed = 1) {
  return judged_steps(step_scenario(topology, settings, seed));
}

double mean_steps(const std::string& topology, const Settings& settings, unsigned seeds) {
  double sum = 0;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    const Json results = stepped(topology, settings, seed);
    EXPECT_EQ(results["status"], "ok") << topology;
    sum += figure(results, "steps");
  }
  return sum / seeds;
}

/// Each packet knows its whole path, and every step looks at every packet.
class NaiveSteps {
 public:
  explicit NaiveSteps(const Scenario& scenario) : params_(scenario.steps) {
    const Topology& topology = scenario.topology();
    for (const StepPacket& packet : step_packets(scenario)) {
      Walker walker{.packet = packet, .path = {topology.injection(packet.from).router}};
      scenario.fabric.routing->walk(walker.path.front(), topology.ejection(packet.to).router,
                                    [&](RouterId next) { walker.path.push_back(next); });
      walkers_.push_back(walker);
    }
  }

  /// The steps, deliveries, busiest link and longest queue after so many steps.
  Json run(Cycle steps) {
    for (; now_ < steps; step()) enter();
    unsigned busiest = 0;
    for (const auto& [link, load] : loads_) busiest = std::max(busiest, load);
    return {last_event_, delivered_, busiest, longest_};
  }

 private:
  using Link = std::pair<RouterId, RouterId>;

  struct Walker {
    StepPacket packet;
    std::vector<RouterId> path;  // from where it is
    std::optional<Cycle> arrived;
  };

  bool join(Walker& walker, const std::vector<RouterId>& path) {
    if (path.size() > 1) {
      unsigned& queued = queued_[{path[0], path[1]}];
      if (queued >= params_.queue_limit || held_[path[0]] >= params_.router_limit) return false;
      ++queued;
      ++held_[path[0]];
    }
    delivered_ += path.size() == 1 ? 1 : 0;
    if (path.size() == 1) last_event_ = now_;
    walker.path = path;
    walker.arrived = now_;
    return true;
  }

  void enter() {
    queued_.clear();
    held_.clear();
    for (const Walker& walker : walkers_) {
      if (!walker.arrived || walker.path.size() == 1) continue;
      ++queued_[{walker.path[0], walker.path[1]}];
      ++held_[walker.path[0]];
    }
    std::set<TerminalId> blocked;
    for (Walker& walker : walkers_) {
      if (walker.arrived || walker.packet.at > now_ || blocked.contains(walker.packet.from)) continue;
      if (!join(walker, walker.path)) blocked.insert(walker.packet.from);
    }
    for (const auto& [link, length] : queued_) longest_ = std::max(longest_, length);
  }

  void step() {
    ++now_;
    std::vector<Walker*> order;
    for (Walker& walker : walkers_) {
      if (walker.arrived && walker.path.size() > 1) order.push_back(&walker);
    }
    const int sign = params_.priority == StepPriority::fifo             ? 0
                     : params_.priority == StepPriority::farthest_first ? -1
                                                                        : 1;
    std::ranges::stable_sort(
        order, {}, [&](Walker* each) { return std::pair(sign * std::ssize(each->path), each->arrived); });
    std::set<Link> tried;
    std::set<RouterId> sent;
    for (Walker* walker : order) {
      const Link link{walker->path[0], walker->path[1]};
      if (!tried.insert(link).second || (params_.single_port && sent.contains(link.first))) continue;
      if (!join(*walker, {walker->path.begin() + 1, walker->path.end()})) continue;
      sent.insert(link.first);
      ++loads_[link];
      last_event_ = now_;
    }
  }

  StepParams params_;
  std::vector<Walker> walkers_;
  std::map<Link, unsigned> queued_;
  std::map<Link, unsigned> loads_;
  std::map<RouterId, unsigned> held_;
  Cycle now_ = 0;
  Cycle last_event_ = 0;
  unsigned delivered_ = 0;
  unsigned longest_ = 0;
};

TEST(Steps, AgreeWithANaiveTwin) {
  const std::vector<std::string> topologies{sized("hypercube", 4), sized("butterfly", 4),
                                            "{kind: mesh, shape: [4, 4]}", "{kind: torus, shape: [7, 3]}",
                                            "{kind: hyperx, shape: [4, 2], terminals_per_router: 2}"};
  Random random = seeded();
  std::set<Json> statuses;
  for (unsigned trial = 0; trial < 120; ++trial) {
    const auto limit = [&] { return random.below(2) == 0 ? "none" : std::to_string(1 + random.below(3)); };
    Json packets;
    for (unsigned at = 0, count = 1 + random.below(60); packets.size() < count;) {
      at += random.below(15) == 0 ? random.below(12) : 0;
      packets.push_back({{"at", at}, {"from", random.below(16)}, {"to", random.below(16)}});
    }
    const Settings settings{"traffic.packets=" + packets.dump(), "steps.queue_limit=" + limit(),
                            "steps.router_limit=" + limit(),
                            random.below(2) == 0 ? "steps.ports=single" : "steps.ports=multi",
                            fmt::format("steps.priority={}", kStepPriorities.at(trial % 3).name)};
    const Scenario scenario = step_scenario(topologies[trial % topologies.size()], settings);
    const Json results = judged_steps(scenario);
    const Cycle enough = std::max(results["steps"], packets.back()["at"]).get<Cycle>() + 3;
    EXPECT_EQ(Json({results["steps"], results["packets"]["delivered"], results["max_link_load"],
                    results["max_queue"]}),
              NaiveSteps(scenario).run(enough))
        << results["scenario"];
    EXPECT_EQ(results["status"] == "ok", results["packets"]["delivered"] == packets.size());
    statuses.insert(results["status"]);
  }
  EXPECT_THAT(statuses, testing::ElementsAre("deadlock", "ok"));
}

// The tables come from a separate program: FIFO queues, ties to the lowest id, and means over seeds.
TEST(Steps, GreedyTransposeGrowsAsTheSquareRoot) {
  const std::map<unsigned, std::pair<int, int>> cube_and_butterfly{
      {4, {4, 6}}, {6, {7, 11}}, {8, {12, 19}}, {10, {21, 33}}, {12, {38, 59}}};
  for (const auto& [n, steps] : cube_and_butterfly) {
    const Json cube = stepped(sized("hypercube", n), {kTranspose});
    EXPECT_EQ(cube["steps"], steps.first);
    EXPECT_EQ(cube["max_link_load"], 1U << (n / 2 - 1));
    EXPECT_EQ(stepped(sized("butterfly", n), {kTranspose})["steps"], steps.second);
  }
}

TEST(Steps, ValiantMeetsTheTableWithAndWithoutTheBarrier) {
  const std::vector<std::tuple<std::string, unsigned, double, double>> table{
      {"hypercube", 4, 6.95, 8.3},    {"hypercube", 6, 10.45, 12.5},  {"hypercube", 8, 14.15, 16.65},
      {"hypercube", 10, 17.75, 20.7}, {"hypercube", 12, 21.7, 24.95}, {"butterfly", 4, 9.8, 11.25},
      {"butterfly", 6, 14.85, 16.95}, {"butterfly", 8, 19.75, 22.6}};
  for (const auto& [kind, n, free, barred] : table) {
    const unsigned seeds = n < 10 ? 10 : 3;
    EXPECT_NEAR(mean_steps(sized(kind, n), {kTranspose, kValiant}, seeds), free, 1) << kind << n;
    EXPECT_NEAR(mean_steps(sized(kind, n), {kTranspose, kValiant, "routing.barrier=true"}, seeds), barred, 1)
        << kind << n;
  }
}

TEST(Steps, FarthestFirstRoutesAMeshPermutationWithinItsDiameter) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const unsigned k = 2 + seed % 10;
    EXPECT_LE(stepped(fmt::format("{{kind: mesh, shape: [{0}, {0}]}}", k),
                      {kPermutation, "steps.priority=farthest_first"}, seed)["steps"],
              2 * k - 2);
  }
}

TEST(Steps, ValiantTakesAboutTwoDiametersAtEverySize) {
  for (const std::string& topology : Settings{
           "{kind: mesh, shape: [6, 6]}", "{kind: mesh, shape: [24, 24]}", "{kind: mesh, shape: [4, 4, 4]}",
           "{kind: mesh, shape: [8, 8, 8]}", sized("wrapped_butterfly", 4), sized("wrapped_butterfly", 6),
           sized("shuffle_exchange", 5), sized("shuffle_exchange", 8)}) {
    const double diameter = step_scenario(topology, {}).topology().diameter();
    EXPECT_NEAR(mean_steps(topology, {kPermutation, kValiant}, 2) / diameter, 2, 0.7) << topology;
  }
}

TEST(Steps, AFatTreePacketClimbsToTheCommonAncestor) {
  for (unsigned to = 0; to < 27; ++to) {
    const int level = to >= 9 ? 2 : to >= 3 ? 1 : 0;
    EXPECT_EQ(stepped("{kind: fat_tree, levels: 3, degree: 3}",
                      {fmt::format("traffic.packets=[{{from: 1, to: {}}}]", to)})["steps"],
              2 * level);
  }
}

TEST(Steps, AnHRelationPipelinesUnlessRoutersHaveOnePort) {
  for (const auto& [n, h] : {std::pair(1, 1), {3, 7}, {6, 4}}) {
    Settings settings{"traffic.pattern=bit_complement", fmt::format("traffic.packets_per_terminal={}", h)};
    EXPECT_EQ(stepped(sized("hypercube", n), settings)["steps"], n + h - 1);
    settings.emplace_back("steps.ports=single");
    EXPECT_EQ(stepped(sized("hypercube", n), settings)["steps"], n * h);
  }
}

TEST(Steps, ABudgetOfRandomBitsServesTheWholePermutation) {
  const auto with_bits = [](unsigned bits) {
    return Settings{kTranspose, kValiant, fmt::format("routing.random_bits={}", bits)};
  };
  for (const std::string& topology : Settings{sized("butterfly", 4), "{kind: torus, shape: [4, 4]}"})
    EXPECT_EQ(stepped(topology, with_bits(0))["fingerprint"], stepped(topology, {kTranspose})["fingerprint"]);
  std::set<Json> outcomes;
  for (unsigned seed = 1; seed <= 40; ++seed)
    outcomes.insert(stepped(sized("hypercube", 4), with_bits(2), seed)["fingerprint"]);
  EXPECT_EQ(outcomes.size(), 4);
  std::vector<double> means;
  for (const unsigned bits : {0, 1, 64})
    means.push_back(mean_steps(sized("hypercube", 12), with_bits(bits), 4));
  EXPECT_GT(means[0], means[1]);
  EXPECT_GT(means[1], means[2]);
}

TEST(Steps, AMultibutterflyNeedsOnlyOnePacketBuffers) {
  for (const unsigned n : {4, 6, 8, 10}) {
    const Json results = stepped(sized("multibutterfly", n), {kTranspose, "steps.router_limit=1"});
    EXPECT_EQ(results["status"], "ok");
    EXPECT_EQ(results["max_held"], 1);
    EXPECT_LE(results["steps"], 3 * n);
  }
}

/// Giving up both terminals of each pair in a maximal matching of cut-off pairs leaves all others connected.
unsigned matched_cut_off_pairs(const Scenario& scenario) {
  const Connectivity connected(scenario.topology());
  const TerminalId terminals = scenario.topology().terminals();
  std::set<TerminalId> outputs;
  for (TerminalId from = 0; from < terminals; ++from) {
    for (TerminalId to = 0; to < terminals && (connected(from, to) || !outputs.insert(to).second);) ++to;
  }
  return outputs.size();
}

TEST(Steps, FaultsCutOffFewTerminalsOfAMultibutterfly) {
  const std::string multi = sized("multibutterfly", 6);
  const Settings middle{"faults.routers=[192]"};
  EXPECT_EQ(matched_cut_off_pairs(step_scenario(sized("butterfly", 6), middle)), 8);
  EXPECT_EQ(matched_cut_off_pairs(step_scenario(multi, middle)), 0);
  for (const unsigned faults : {2, 4, 8, 16, 32}) {
    const Scenario scenario = step_scenario(
        multi, {kPermutation, "steps.router_limit=1", fmt::format("faults.random_routers={}", faults)},
        faults);
    EXPECT_LE(matched_cut_off_pairs(scenario), faults);
    const Json results = judged_steps(scenario);
    const Connectivity connected(scenario.topology());
    const auto routable = std::ranges::count_if(
        step_packets(scenario), [&](const StepPacket& packet) { return connected(packet.from, packet.to); });
    EXPECT_EQ(results["packets"],
              Json({{"created", 64}, {"delivered", routable}, {"unroutable", 64 - routable}}));
  }
}

TEST(Steps, HotPotatoesLeaveACubeWithinHajeksBound) {
  Random random = seeded();
  for (unsigned trial = 0; trial < 60; ++trial) {
    const unsigned n = 2 + trial % 4;
    const unsigned k = 1 + random.below(30);
    Json packets;
    while (packets.size() < k) packets.push_back({{"from", random.below(1U << n)}, {"to", random.below(2)}});
    const Json results =
        stepped(sized("hypercube", n), {"steps.switching=hot_potato", "traffic.packets=" + packets.dump()});
    EXPECT_LE(results["steps"], 2 * k + n);
    EXPECT_LE(results["max_held"], n);
    double hops = 2 * figure(results, "deflected_hops");  // on a cube, each must be undone
    for (const Json& each : packets)
      hops += std::popcount(each["from"].get<unsigned>() ^ each["to"].get<unsigned>());
    EXPECT_NEAR(figure(results, "hops.mean") * k, hops, 1e-6);
  }
}

TEST(Steps, EveryRoutingDeliversWhatIsRoutable) {
  const std::string hyperx = "{kind: hyperx, shape: [4, 4], links_per_pair: 2}";
  const Settings ways{"routing={algorithm: valiant, barrier: true}", "routing.algorithm=ugal",
                      "steps={switching: hot_potato}"};
  std::vector<std::pair<std::string, std::string>> cases{{hyperx, "routing.algorithm=dimwar"},
                                                         {hyperx, "routing.algorithm=omniwar"},
                                                         {sized("multibutterfly", 4), ways[0]},
                                                         {sized("multibutterfly", 4), ways[1]}};
  for (const std::string& topology : Settings{
           hyperx, "{kind: torus, shape: [4, 5]}", "{kind: fat_tree, levels: 4}", "{kind: slim_fly, q: 5}",
           "{kind: dragonfly, routers_per_group: 4, global_links: 2}", sized("shuffle_exchange", 4)}) {
    for (const std::string& way : ways) cases.emplace_back(topology, way);
  }
  for (const auto& [topology, way] : cases) {
    for (const char* faults : {"faults={}", "faults={random_routers: 2}"}) {
      const Json results =
          stepped(topology, {"steps.priority=farthest_first", way, faults, "traffic.packets_per_terminal=3"});
      EXPECT_EQ(results["status"], "ok") << topology << way;
      EXPECT_GE(results["steps"], std::max(results["max_link_load"], results["max_hops"])) << topology << way;
    }
  }
}

TEST(Steps, AdaptiveRoutingSeesQueueLengths) {
  Settings settings{"traffic.pattern=neighbour", "traffic.packets_per_terminal=40"};
  const std::string clique = "{kind: hyperx, shape: [8]}";
  EXPECT_EQ(stepped(clique, settings)["steps"], 40);
  settings.emplace_back("routing.algorithm=ugal");
  EXPECT_LT(stepped(clique, settings)["steps"], 30);
}

}  // namespace
}  // namespace flitwave::steps_test
