// All-to-all schedules, replayed transfer by transfer on the topology's own wiring.
#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/models/schedule/all_to_all.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "support/program.hpp"
#include "support/simulate.hpp"

namespace flitwave::schedule_test {
namespace {

using testing::HasSubstr;
using Edges = std::vector<std::pair<RouterId, RouterId>>;

constexpr const char* kEight = "scenarios/theory/schedule_eight.yaml";
constexpr const char* kPetersen = "scenarios/theory/schedule_petersen.yaml";
constexpr const char* kShortSearch = "schedule.search_steps=1e6";
constexpr const char* kEightFactors = "schedule.factors=[[1,2,3,4,5,6,7,0], [4,3,6,5,0,7,2,1]]";

Scenario scenario_on(const std::string& topology, const Settings& settings = {}) {
  return parse_scenario("topology: {" + topology + "}", "test.yaml", settings);
}

Edges edges_of(const Topology& topology) {
  Edges edges;
  topology.for_each_link(
      [&](Address from, const Wire& wire) { edges.emplace_back(from.router, wire.to.router); });
  return edges;
}

template <class Items>
void scramble(Items& items, Random& random) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random.below(left)]);
}

RouterMap identity_map(RouterId routers) {
  RouterMap map(routers);
  std::iota(map.begin(), map.end(), 0);
  return map;
}

std::string edge_list(const Edges& edges) {
  return "kind: graph, directed: true, edges: " + Json(edges).dump();
}

/// The same digraph as an edge list, in a random order and numbering.
Scenario disguised(const Scenario& scenario, Random& random, const Settings& settings = {}) {
  RouterMap names = identity_map(scenario.topology().routers());
  scramble(names, random);
  Edges edges = edges_of(scenario.topology());
  for (auto& [from, to] : edges) std::tie(from, to) = std::pair(names[from], names[to]);
  scramble(edges, random);
  return scenario_on(edge_list(edges), settings);
}

/// Plans, and checks that each path arrives in order of time and has its links to itself.
std::shared_ptr<const AllToAll> replayed(const Scenario& scenario) {
  std::shared_ptr<const AllToAll> schedule = scenario.plan_schedule();
  const RouterId routers = scenario.topology().routers();
  std::set<std::array<unsigned, 3>> busy;
  unsigned last = 0;
  for (unsigned pair = 0; pair < routers * routers; ++pair) {
    RouterId here = pair / routers;
    if (here == pair % routers) continue;
    unsigned now = 0;
    for (const auto& [time, from] : schedule->path(here, pair % routers)) {
      const Wire wire = scenario.topology().output(from);
      EXPECT_TRUE(from.router == here && wire.to_router() && time > now) << "pair " << pair;
      EXPECT_TRUE(busy.insert({from.router, from.port, time}).second) << "pair " << pair;
      here = wire.to.router;
      now = time;
    }
    EXPECT_EQ(here, pair % routers);
    last = std::max(last, now);
  }
  EXPECT_EQ(schedule->makespan(), last);
  EXPECT_GE(last, schedule->lower_bound());
  return schedule;
}

bool transitive_by_all_permutations(const Edges& edges, RouterId routers) {
  std::vector<int> linked(routers * routers);
  for (const auto& [from, to] : edges) linked[from * routers + to] = 1;
  std::set<RouterId> images;
  RouterMap map = identity_map(routers);
  do {
    if (std::ranges::all_of(edges,
                            [&](auto edge) { return linked[map[edge.first] * routers + map[edge.second]]; }))
      images.insert(map[0]);
  } while (std::next_permutation(map.begin(), map.end()));
  return images.size() == routers;
}

/// A ring, and random permutations that repeat no edge.
Edges random_regular_edges(RouterId routers, unsigned degree, Random& random) {
  Edges edges;
  for (RouterId router = 0; router < routers; ++router) edges.emplace_back(router, (router + 1) % routers);
  for (RouterMap next = identity_map(routers); edges.size() < routers * degree;) {
    scramble(next, random);
    Edges more;
    for (RouterId from = 0; from < routers; ++from)
      if (from != next[from] && std::ranges::count(edges, std::pair(from, next[from])) == 0)
        more.emplace_back(from, next[from]);
    if (more.size() == routers) edges.insert(edges.end(), more.begin(), more.end());
  }
  scramble(edges, random);
  return edges;
}

TEST(Schedule, ReachesTheBoundHoweverTheDigraphIsGiven) {
  Random random(1, Purpose::wiring, 0);
  for (const auto& [topology, bound] : std::vector<std::pair<std::string, unsigned>>{
           {"kind: hypercube, dimensions: 1", 1},
           {"kind: hypercube, dimensions: 5", 16},
           {"kind: hyperx, shape: [4, 4]", 4},
           {"kind: torus, shape: [4, 4]", 8},
           {"kind: torus, shape: [5, 5]", 15},
           {"kind: cayley, generators: ['(0 1 2 3)', '(3 2 1 0)', '(4 5 6 7)', '(7 6 5 4)']", 8},
           {"kind: cayley, generators: ['(0 1)', '(0 2 1)', '(0 3 2 1)'], subgroup: ['(2 3)']", 7}}) {
    SCOPED_TRACE(topology);
    for (const Scenario& scenario : {scenario_on(topology), disguised(scenario_on(topology), random)}) {
      const auto schedule = replayed(scenario);
      EXPECT_EQ(schedule->lower_bound(), bound);
      EXPECT_EQ(schedule->makespan(), bound);
      EXPECT_EQ(schedule->plan().factors.size(), schedule->degree());
      EXPECT_EQ(schedule->symmetry().vertex_transitive.holds, true);
    }
  }
}

TEST(Schedule, RecognisesACayleyDigraphWhoseGeneratorsDoNotCommute) {
  Random random(4, Purpose::wiring, 0);
  const Scenario star = scenario_on("kind: cayley, generators: ['(0 1)', '(0 2)', '(0 3)']", {kShortSearch});
  EXPECT_EQ(replayed(star)->makespan(), (3 * 1 + 6 * 2 + 9 * 3 + 5 * 4 + 2) / 3);
  const auto schedule = replayed(disguised(star, random, {kShortSearch}));
  EXPECT_EQ(schedule->plan().factors.size(), 3);
  EXPECT_EQ(schedule->symmetry().vertex_transitive.holds, true);
}

TEST(Schedule, CubesReachTheBoundWithAWordForEachDifference) {
  for (unsigned dimensions = 2; dimensions <= 10; ++dimensions) {
    const auto schedule =
        scenario_on(fmt::format("kind: hypercube, dimensions: {}", dimensions)).plan_schedule();
    std::set<unsigned> differences{0};
    std::set<std::pair<unsigned, unsigned>> busy;
    for (const auto& [letters, times] : schedule->plan().words) {
      unsigned difference = 0;
      for (std::size_t at = 0; at < letters.size(); ++at) {
        difference ^= 1U << letters[at];
        EXPECT_TRUE(busy.emplace(letters[at], times[at]).second);
        EXPECT_GT(times[at], at == 0 ? 0 : times[at - 1]);
        EXPECT_LE(times[at], 1U << (dimensions - 1));
      }
      differences.insert(difference);
    }
    EXPECT_EQ(differences.size(), 1U << dimensions);
    EXPECT_EQ(schedule->makespan(), 1U << (dimensions - 1));
  }
}

TEST(Schedule, FactorsThePapersDigraphsInAnyNumbering) {
  Random random(2, Purpose::wiring, 0);
  for (const auto& [file, bound, factored, free] :
       {std::tuple(kEight, 7U, 8U, 7U), std::tuple(kPetersen, 11U, 20U, 14U)}) {
    const Scenario shipped = load_scenario(source_path(file));
    for (int trial = 0; trial < 6; ++trial) {
      const auto schedule = replayed(trial == 0 ? shipped : disguised(shipped, random, {kShortSearch}));
      EXPECT_EQ(schedule->lower_bound(), bound);
      EXPECT_EQ(schedule->makespan(), factored);
      EXPECT_EQ(schedule->plan().factors.size(), 2);
      EXPECT_EQ(schedule->symmetry().vertex_transitive.holds, false);
      EXPECT_EQ(schedule->symmetry().neighbourhood_preserving, false);
    }
    EXPECT_EQ(replayed(disguised(shipped, random, {"schedule.factorize=false"}))->makespan(), free);
  }
}

TEST(Schedule, ChecksThePapersWords) {
  const auto eight = replayed(load_scenario(
      source_path(kEight),
      Settings{kEightFactors,
               "schedule.words=[[0], [1], [0,0,0], [0,1,0,0,0,0,0,0,0], [0,0,0,0,0], [0,0,0,0,0,0], "
               "[0,0,0,0,0,0,0]]"}));
  EXPECT_EQ(eight->makespan(), 30);
  EXPECT_EQ(eight->symmetry().tree_like, false);
  EXPECT_EQ(replayed(load_scenario(source_path(kEight), Settings{kEightFactors}))->makespan(), 8);

  const auto petersen = replayed(load_scenario(
      source_path(kPetersen),
      Settings{
          "schedule.factors=[[1,2,3,4,0,8,9,5,6,7], [5,6,7,8,9,0,1,2,3,4]]",
          "schedule.words=[[0], [1], [0,0], [0,0,0], [0,0,0,0], [1,0], [1,0,0], [1,0,0,0], [1,0,0,0,0]]"}));
  EXPECT_EQ(petersen->makespan(), 20);
  EXPECT_EQ(petersen->symmetry().tree_like, true);
}

TEST(Schedule, RandomDigraphsAreServedAndTheirSymmetryIsDecided) {
  Random random(3, Purpose::wiring, 0);
  std::set<std::pair<bool, bool>> outcomes;
  for (unsigned trial = 0; trial < 40; ++trial) {
    const RouterId routers = 4 + trial % 4;
    const Edges edges = random_regular_edges(routers, 2 + random.below(2), random);
    SCOPED_TRACE(edge_list(edges));
    const Scenario scenario = scenario_on(edge_list(edges), {"schedule.search_steps=2e5"});
    const auto schedule = replayed(scenario);
    const bool transitive = transitive_by_all_permutations(edges, routers);
    EXPECT_EQ(schedule->symmetry().vertex_transitive.holds, transitive);
    EXPECT_EQ(vertex_transitivity(schedule->graph(), 200'000).holds, transitive);
    outcomes.emplace(transitive, schedule->plan().factors.empty());
  }
  EXPECT_GE(outcomes.size(), 3);
}

TEST(Schedule, ServesOtherRegularFabrics) {
  for (const auto& [topology, source] : std::vector<std::pair<std::string, std::string>>{
           {"kind: torus, shape: [2, 5], links_per_pair: 2", "generators"},
           {"kind: hyperx, shape: [3, 4], links_per_pair: [1, 3], terminals_per_router: 2", "generators"},
           {"kind: wrapped_butterfly, dimensions: 3, directed: true", "automorphisms"},
           {"kind: slim_fly, q: 5", "not found"}}) {
    const auto schedule = replayed(scenario_on(topology, {kShortSearch}));
    EXPECT_EQ(schedule->plan().source, source) << topology;
    EXPECT_EQ(schedule->symmetry().vertex_transitive.holds, true) << topology;
  }
}

TEST(Schedule, RefusesWhatDoesNotHold) {
  const std::string ring = "kind: torus, shape: [3]";
  const std::string both = "factors: [[1, 2, 0], [2, 0, 1]], ";
  for (const auto& [topology, section, message] : std::vector<std::array<std::string, 3>>{
           {"kind: mesh, shape: [3]", "",
            "router 1 has out-degree 2 and in-degree 2, while router 0 has degree 1"},
           {"kind: butterfly, dimensions: 2", "", "router 0 has out-degree 2 and in-degree 0"},
           {"kind: single_router, terminals_per_router: 2", "", "router 0 has out-degree 0"},
           {"kind: hypercube, dimensions: 13", "", "the limit on routers is 4096"},
           {"kind: torus, shape: [1024]", "", "the limit on the sum of all distances is 134217728"},
           {"kind: torus, shape: [256]", "factorize: false", "too large to schedule without one"},
           {ring, "factors: [[1, 2, 0]]", "schedule.factors: the degree is 2, so it takes 2 factors, not 1"},
           {ring, "factors: [[1, 2], [2, 0, 1]]", "factor 0 needs a successor for each of the 3 routers"},
           {ring, "factors: [[1, 2, 7], [2, 0, 1]]", "factor 0 takes router 2 to 7, but no link does"},
           {ring, "factors: [[1, 0, 0], [2, 2, 1]]", "takes both router 1 and router 2 to 0"},
           {ring, "factors: [[1, 2, 0], [1, 2, 0]]", "factor 1 takes router 0 to 1 by a link that is in an"},
           {ring, "words: [[0], [1]]", "words need schedule.factors"},
           {ring, both + "factorize: false", "does not apply to factorize: false"},
           {ring, both + "words: [[], [0], [1]]", "the empty word is not listed"},
           {ring, both + "words: [[0]]", "3 routers take 2 words besides the empty one, not 1"},
           {ring, both + "words: [[0], [2]]", "word 1 has factor 2, but the factors are 0 to 1"},
           {ring, both + "words: [[0], [0, 1]]", "word 1 leads from router 0 back to it"},
           {ring, both + "words: [[0], [1, 1]]", "words 0 and 1 both lead from router 0 to router 1"},
           {ring, both + "words: [[0], {factors: [1], times: [1]}]", "times for every word, or for none"},
           {ring, both + "words: [{factors: [1], times: [1, 2]}]", "one time for each"},
           {ring, both + "words: [{factors: [0], times: [3]}, {factors: [0, 0], times: [2, 1]}]",
            "1 follows 2"},
           {ring, both + "words: [{factors: [0], times: [2]}, {factors: [0, 0], times: [1, 2]}]",
            "words 0 and 1 both use factor 0 at time 2"}}) {
    const auto plan = [on = topology, keys = section] {
      scenario_on(on, {"schedule={" + keys + "}"}).plan_schedule();
    };
    EXPECT_THAT(plan, testing::ThrowsMessage<InputError>(HasSubstr(message)));
  }
  const Scenario split = scenario_on("kind: torus, shape: [4]", {"faults.links=[[0, 1], [2, 3]]"});
  EXPECT_THAT(split.plan_schedule, testing::ThrowsMessage<InputError>(HasSubstr("of degree 1, has no path")));
}

TEST(Schedule, OtherCommandsEchoTheSectionWithoutPlanning) {
  const Scenario scenario =
      scenario_on("kind: mesh, shape: [3]", {"schedule={factors: [[1]], words: [[0]]}"});
  EXPECT_EQ(scenario.resolved["schedule"]["words"], Json::parse(R"([{"factors": [0]}])"));
  EXPECT_EQ(parse_scenario(scenario.resolved.dump(), "again.yaml").resolved, scenario.resolved);
  EXPECT_THROW(scenario_on("kind: mesh, shape: [3]", {"schedule.factors=3"}), InputError);
}

TEST(Schedule, TheProgramRepeatsItselfTakesItsOwnWordsAndFallsBack) {
  const Folder folder;
  const std::string command = "flitwave schedule " + source_path(kEight).string();
  EXPECT_THAT(folder.run(command + " --json a.json").out, HasSubstr("8 steps, verified"));
  EXPECT_EQ(folder.run(command + " --json -").out, folder.read("a.json"));
  const Json found = folder.json("a.json");
  EXPECT_EQ(found["vertex_transitive"], false);

  const Json section = {{"factors", found["factors"]}, {"words", found["words"]}};
  const Json again =
      Json::parse(folder.run(command + " --json - --set 'schedule=" + section.dump() + "'").out);
  EXPECT_EQ(again["factorization"], "supplied");
  EXPECT_EQ(again["words"], found["words"]);

  const ProgramRun bounded = folder.run(command + " --json - --set schedule.search_steps=0");
  EXPECT_THAT(bounded.err, HasSubstr("not found"));
  const Json fallback = Json::parse(bounded.out);
  EXPECT_TRUE(fallback["vertex_transitive"].is_null());
  EXPECT_THAT(fallback["vertex_transitive_reason"].get<std::string>(), HasSubstr("bound of 0 steps"));
  EXPECT_EQ(fallback["words"], Json::array());
  EXPECT_EQ(fallback["paths"].size(), 8 * 7);
  EXPECT_EQ(fallback["paths"][0]["routers"], Json::array({0, 1}));
}

}  // namespace
}  // namespace flitwave::schedule_test
