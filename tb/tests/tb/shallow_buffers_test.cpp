// The caps that the warning of shallow buffers gives, against what the simulated links carry.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/sim/simulation.hpp"
#include "support/simulate.hpp"

namespace flitwave::shallow_buffers_test {
namespace {

/// The number that follows `before` in the scenario's only warning.
double warned(const std::string& scenario, const std::string& before) {
  const std::vector<std::string> warnings = parse_scenario(scenario, "s.yaml").warnings;
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr(before)));
  return std::stod(warnings.at(0).substr(warnings.at(0).find(before) + before.size()));
}

/// The flits per cycle on the busiest of the longest links.
double busiest_link(const std::string& text) {
  const Scenario scenario =
      parse_scenario(text, "s.yaml", Settings{"run={warmup: 0, measure: 10000, drain: false}"});
  return in_child([&] {
    Simulation& simulation = Simulation::elaborate(scenario);
    const Cycle cycles = simulation.run().cycles;
    Delay longest = 0;
    scenario.topology().for_each_link(
        [&](Address, const Wire& wire) { longest = std::max(longest, wire.delay); });
    std::uint64_t most = 0;
    scenario.topology().for_each_link([&](Address from, const Wire& wire) {
      if (wire.delay == longest)
        most = std::max(most, simulation.fabric().router(from.router).counters().flits_sent[from.port]);
    });
    return Json(static_cast<double>(most) / static_cast<double>(cycles));
  });
}

constexpr const char* kRing = "topology: {kind: torus, shape: [8], link_delay: 50}\n";
constexpr const char* kLine = "topology: {kind: mesh, shape: [2], link_delay: 50}\n";
constexpr const char* kToNeighbours = "traffic: {pattern: neighbour, load: 1}\n";

TEST(ShallowBuffers, CapALinkAtTheCreditsOfTheVcsThatItsPacketsUse) {
  constexpr double kLoop = 2 + 2 * 50 + 1;
  const std::string ring = std::string(kRing) + kToNeighbours;
  const std::string line = std::string(kLine) + kToNeighbours;
  for (const auto& [scenario, per_loop] : std::vector<std::pair<std::string, double>>{
           {ring + "router: {buffer_flits: 8}", 2 * 8},
           {ring + "router: {buffer_flits: 8, shared_flits: 6}", 2 * 8 + 6},
           {ring + "router: {buffer_flits: 8, wait_for_tail_credit: true}", 2 * 4 * kLoop / (kLoop + 3)},
           {line + "router: {buffer_flits: 8}", 4 * 8},
           {line + "router: {buffer_flits: 4}\nrouting: {algorithm: ugal}", 4 * 4},
           {"topology: {kind: dragonfly, routers_per_group: 2, global_links: 1, global_delay: 50}\n"
            "traffic: {load: 1}\nrouter: {buffer_flits: 4}",
            4 * 4}}) {
    SCOPED_TRACE(scenario);
    const double cap = warned(scenario, "for one VC and ");
    EXPECT_NEAR(cap, per_loop / kLoop, 0.005 * cap);
    EXPECT_NEAR(busiest_link(scenario), cap, 0.05 * cap);
  }
}

TEST(ShallowBuffers, CapOneClassLowerWhereALinkCarriesSeveral) {
  // Only one link of the ring is long, and packets of both classes may cross it. These are all of one.
  const std::string ring =
      "topology: {kind: torus, shape: [8], links: [{between: [1, 2], delay: 50}]}\nrouter: {buffer_flits: "
      "8}\n"
      "traffic: {pattern: neighbour, sources: [1], load: 1}";
  const double cap = warned(ring, "and so at most ");
  EXPECT_NEAR(warned(ring, "for one VC and "), 2 * cap, 0.002);
  EXPECT_NEAR(busiest_link(ring), cap, 0.02 * cap);
}

TEST(ShallowBuffers, CountOnlyTheClassesOfBothLegsThatReachALink) {
  for (const char* algorithm : {"valiant", "ugal"}) {
    // The long link wraps around, so it sees one of the two classes of each leg.
    const std::string scenario = fmt::format(
        "topology: {{kind: torus, shape: [8], links: [{{between: [7, 0], delay: 50}}]}}\n"
        "router: {{buffer_flits: 8}}\nrouting: {{algorithm: {}}}\ntraffic: {{load: 1}}",
        algorithm);
    const double cap = warned(scenario, "for one VC and ");
    EXPECT_NEAR(cap, 2 * 8 / 103.0, 0.001);
    // The two legs need not load their classes equally, so the link may stay below its cap.
    EXPECT_THAT(busiest_link(scenario), testing::AllOf(testing::Gt(cap / 2), testing::Le(cap * 1.01)));
    EXPECT_EQ(warned(scenario, "the routing uses "), 2);
  }
}

TEST(ShallowBuffers, OfAReceiverAreNamedOnlyIfTheyKeepItBelowItsRate) {
  const auto scenario = [](double rate) {
    return fmt::format(
        "topology: {{kind: mesh, shape: [2], terminal_delay: 20}}\nrouter: {{vcs: 2}}\n"
        "traffic: {{pattern: neighbour, sources: [0], load: 1}}\n"
        "receivers: [{{terminals: [1], rate: {}, buffer_flits: 4}}]",
        rate);
  };
  const double cap = warned(scenario(0.5), "for one VC and ");
  EXPECT_NEAR(busiest_link(scenario(0.5)), cap, 0.03 * cap);
  EXPECT_THAT(parse_scenario(scenario(0.05), "s.yaml").warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace flitwave::shallow_buffers_test
