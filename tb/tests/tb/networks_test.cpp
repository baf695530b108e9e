// The topologies that are not grids, and faults: their shapes, their paths, and the reading of their keys.
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/models/topology/faults.hpp"
#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"
#include "tb/random_scenario.hpp"

namespace flitwave::networks_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Scenario network(const std::string& topology, const Settings& settings = {}) {
  return parse_scenario("topology: {kind: " + topology + "}", "s.yaml", settings);
}

std::string refusal_to_load(const std::string& topology, const Settings& settings = {}) {
  return input_error_of([&] { network(topology, settings); });
}

constexpr unsigned kFar = 1'000'000;

/// Floyd and Warshall's, over the wiring.
std::vector<std::vector<unsigned>> all_distances(const Topology& topology) {
  std::vector hops(topology.routers(), std::vector(topology.routers(), kFar));
  for (RouterId router = 0; router < topology.routers(); ++router) hops[router][router] = 0;
  topology.for_each_link([&](Address from, const Wire& wire) { hops[from.router][wire.to.router] = 1; });
  for (RouterId via = 0; via < topology.routers(); ++via) {
    for (std::vector<unsigned>& row : hops) {
      for (RouterId to = 0; row[via] < kFar && to < row.size(); ++to)
        row[to] = std::min(row[to], row[via] + hops[via][to]);
    }
  }
  return hops;
}

template <class Visit>
void for_each_pair(const Topology& topology, Visit visit) {
  for (TerminalId from = 0; from < topology.terminals(); ++from) {
    for (TerminalId to = 0; to < topology.terminals(); ++to)
      visit(topology.injection(from).router, topology.ejection(to).router);
  }
}

struct ClosedForm {
  std::string topology;
  unsigned routers;
  unsigned terminals;
  unsigned most_links_out;
  unsigned links;
  unsigned diameter;
};

const std::vector<ClosedForm> kClosedForms{
    {"butterfly, dimensions: 4", 5 * 16, 16, 2, 4 * 16 * 2, 4},
    {"butterfly, dimensions: 2, degree: 3", 3 * 9, 9, 3, 2 * 9 * 3, 2},
    {"multibutterfly, dimensions: 4", 5 * 16, 16, 4, 4 * 16 * 4, 4},
    {"fat_tree, levels: 3, degree: 3", 3 * 9, 27, 6, 2 * 2 * 27, 2 * 2},
    {"wrapped_butterfly, dimensions: 3", 3 * 8, 24, 4, 24 * 4, 3 * 3 / 2},
    {"wrapped_butterfly, dimensions: 4", 4 * 16, 64, 4, 64 * 4, 3 * 4 / 2},
    {"wrapped_butterfly, dimensions: 3, degree: 3, directed: true", 3 * 27, 81, 3, 81 * 3, 2 * 3 - 1},
    {"shuffle_exchange, dimensions: 5", 32, 32, 3, 32 + 2 * 30, 2 * 5 - 1},
    {"shuffle_exchange, dimensions: 4, directed: true", 16, 16, 2, 16 + 14, 2 * 4 - 1},
    {"dragonfly, routers_per_group: 4, global_links: 2, terminals_per_router: 2", 4 * 9, 72, 3 + 2, 36 * 5,
     3},
    {"dragonfly, routers_per_group: 3, global_links: 2, groups: 3", 9, 9, 2 + 2, 9 * 4, 2},
    {"slim_fly, q: 3", 18, 18, 5, 18 * 5, 2},
    {"slim_fly, q: 5", 50, 50, 7, 50 * 7, 2},
    {"slim_fly, q: 7", 98, 98, 11, 98 * 11, 2},
    {"cayley, generators: ['(0 1)', '(0,2)', [3, 1, 2, 0]]", 24, 24, 3, 24 * 3,
     3 * (4 - 1) / 2},  // the star graph
    {"cayley, generators: ['(0 1 2 3 4 5 6)']", 7, 7, 1, 7, 6},
    {"cayley, generators: ['(0 1)', '(0 2 1)', '(0 3 2 1)'], subgroup: ['(2 3)']", 4 * 3, 12, 3, 36,
     2},  // Kautz's
};

TEST(Networks, SizesDegreesAndDiametersEqualTheClosedFormsAndASearch) {
  for (const ClosedForm& form : kClosedForms) {
    const Scenario scenario = network(form.topology);
    const Topology& topology = scenario.topology();
    std::vector<unsigned> links_out(topology.routers());
    std::set<std::pair<RouterId, Port>> inputs;
    topology.for_each_link([&](Address from, const Wire& wire) {
      ++links_out[from.router];
      inputs.emplace(wire.to.router, wire.to.port);
    });
    const auto hops = all_distances(topology);
    unsigned farthest = 0;
    for_each_pair(topology,
                  [&](RouterId from, RouterId to) { farthest = std::max(farthest, hops[from][to]); });
    EXPECT_THAT(
        (std::vector<std::size_t>{topology.routers(), topology.terminals(), std::ranges::max(links_out),
                                  inputs.size(), topology.diameter(), farthest}),
        ElementsAre(form.routers, form.terminals, form.most_links_out, form.links, form.diameter,
                    form.diameter))
        << form.topology;
  }
}

TEST(Networks, MinimalPathsAreShortestWhereverFaultsLeaveOne) {
  for (const ClosedForm& form : kClosedForms) {
    for (const char* faults : {"faults=none", "faults={random_links: 25%, random_routers: 1}"}) {
      SCOPED_TRACE(form.topology + ", " + faults);
      const Scenario scenario = network(form.topology, {faults});
      const auto hops = all_distances(scenario.topology());
      const unsigned slack =
          form.topology.starts_with("dragonfly") && !scenario.faults ? 1 : 0;  // two global hops
      std::uint64_t cut_off = 0;
      for_each_pair(scenario.topology(), [&](RouterId from, RouterId to) {
        const bool connected =
            hops[from][to] < kFar && !(scenario.faults && scenario.faults->routers().contains(from));
        cut_off += connected ? 0 : 1;
        ASSERT_EQ(scenario.topology().reaches(from, to), connected);
        if (!connected) return;
        ASSERT_LE(scenario.fabric.routing->shortest(from, to).hops, hops[from][to] + slack);
      });
      EXPECT_EQ(analyze(scenario.fabric, scenario.traffic, 0)["cut_off"]["pairs"], cut_off);
    }
  }
}

TEST(Networks, ASplitterRepeatsNoLinkWhileItsPartsAreLargeEnough) {
  const auto links_with = [](const char* seed) {
    std::multiset<std::pair<RouterId, RouterId>> links;
    network("multibutterfly, dimensions: 5, multiplicity: 4", {seed})
        .topology()
        .for_each_link([&](Address from, const Wire& wire) { links.emplace(from.router, wire.to.router); });
    return links;
  };
  const auto links = links_with("topology.seed=1");
  std::map<RouterId, unsigned> links_in;
  for (const auto& link : links) {
    const unsigned part = 16U >> (link.first / 32);
    EXPECT_EQ(links.count(link), std::max(4 / part, 1U));
    ++links_in[link.second];
  }
  EXPECT_THAT(links_in, testing::Each(testing::Pair(testing::_, 2 * 4)));
  EXPECT_EQ(links, links_with("run.seed=2"));
  EXPECT_NE(links, links_with("topology.seed=2"));
}

TEST(Graphs, ACubeGivenAsEdgesHasTheBuiltInLatencyForEveryPair) {
  Json edges;
  Json packets;
  for (unsigned from = 0; from < 16; ++from) {
    for (unsigned dimension = 0; dimension < 4; ++dimension) {
      if ((from & bit(dimension)) == 0) edges.push_back({from, from | bit(dimension), 1 + dimension});
    }
    for (unsigned to = 0; to < 16; ++to)
      packets.push_back({{"at", 200 * packets.size()}, {"from", from}, {"to", to}});
  }
  const std::string traffic = "\ntraffic: {packets: " + packets.dump() + "}";
  const Json built_in =
      simulate("topology: {kind: hypercube, dimensions: 4, link_delay: [1, 2, 3, 4]}" + traffic);
  for (const char* vcs :
       {"router.vcs=auto", "router.vcs=1"}) {  // the fingerprint holds each delivery's cycle
    EXPECT_EQ(
        simulate("topology: {kind: graph, edges: " + edges.dump() + "}" + traffic, {vcs})["fingerprint"],
        built_in["fingerprint"]);
  }
}

TEST(Graphs, ARingWithOneVcGoesTheLongWayRoundOrIsRefusedIfOneWay) {
  const std::string ring = "graph, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 0]]";
  const Scenario scenario = network(ring, {"router.vcs=1"});
  EXPECT_THAT(scenario.warnings, ElementsAre(HasSubstr("need 2 VCs, so routes follow the up*/down* rule")));
  EXPECT_EQ(scenario.topology().longest_leg(), 3);
  EXPECT_THAT(refusal_to_load(ring, {"router.vcs=1", "topology.directed=true"}), HasSubstr("at least 2 VCs"));
  const Scenario unsafe = network(ring, {"router.vcs=1", "routing.allow_deadlock=true"});
  EXPECT_EQ(analyze(unsafe.fabric, unsafe.traffic, std::nullopt)["deadlock_free"], false);
}

TEST(Graphs, PathsThatWouldNeedMoreClassesThanAMaskHoldsFollowUpDownInEitherModel) {
  constexpr unsigned kRouters = 140;  // in a line whose ids go up and down, so every second hop takes a lane
  Json edges;
  const auto id_at = [](unsigned place) { return place % 2 == 0 ? place / 2 : kRouters - 1 - place / 2; };
  for (unsigned place = 1; place < kRouters; ++place) edges.push_back({id_at(place - 1), id_at(place)});
  const std::string text =
      "routing: {algorithm: valiant}\ntopology: {kind: graph, edges: " + edges.dump() + "}";
  for (const Model model : {Model::hardware, Model::steps})
    EXPECT_EQ(parse_scenario(text, "s.yaml", {}, model).fabric.routing->traits().vc_classes, 2 * 4);
}

class EdgeFiles : public testing::Test {
 protected:
  Settings with(const std::string& text, Settings more = {}) const {
    more.push_back("topology.file=" + folder_.write("e.txt", text).string());
    return more;
  }

  std::string edges_of(const std::string& text, const Settings& more = {}) const {
    return network("graph", with(text, more)).resolved["topology"]["edges"].dump();
  }

 private:
  Folder folder_;
};

TEST_F(EdgeFiles, ReadAlikeHoweverTheyWereSavedOrDrawn) {
  for (const char* text :
       {"0 1\n1 2 5\n", "0,1\r\n\r\n1,2,5\r\n,,\r\n", "# 3 routers\n0\t1 # near\n1\t2\t5 ns",
        "\xEF\xBB\xBFRack 7\nDelay;Target;SOURCE\n;1;0\n1m;2;1\n", "A path\n0 1 {}\n 1  2  5\n",
        "Links from rack to rack\n\"from\",\"to\",\"delay\"\n0,1,\n1,2,5\n", "0 1;\n1 2 5 ns;\n",
        "1-2 racks\nfrom to delay\n0 1\n1 2 1 m\n", "2024-01-05\n% a path\n0\t1\n1 2\t5.0\n", "0-1\n1 2 5\n",
        "0 - 1\n1 – 2: 5 ns\n", "0->1\n2 <- 1 5 # far\n", "graph {\n  0 -- 1;\n  1 <-> 2 5;\n}\n",
        "[\n(0, 1),\n[1, 2, 5]\n]", "link,from,to,delay\n0-2,0,1,\n2-0,1,2,5\n",
        "0 1\n1 2 5\n2 1 5ns\n1 0\n"}) {
    EXPECT_EQ(edges_of(text), "[[0,1],[1,2,5]]") << text;
  }
  for (const char* text : {"0: 1 2\n1: 0 2\n2: 0 1\n", "0:1,2\n1: [2]\n2:\n", "3 3\n0 1\n0 2\n1 2\n",
                           "3 3\n0 1\n1 0\n0 2\n2 0\n1 2\n2 1\n"}) {
    EXPECT_EQ(edges_of(text), "[[0,1],[0,2],[1,2]]") << text;
  }
  EXPECT_THAT(network("graph", with("src,dst,dealy\n0,1,5\n")).warnings,
              ElementsAre(HasSubstr("'dealy' is not used")));
}

TEST_F(EdgeFiles, AreRefusedWithTheCauseWhereTheyAreUnclear) {
  for (const auto& [text, words] : std::map<std::string, std::string>{
           {"0 1\n\n1 x\n", "e.txt:3:1: edge.1: expected a router"},
           {"0 l\n1 2\n", "e.txt:1: expected two routers"},
           {"0/1\n0 2\n1 2\n", "e.txt:1: expected two routers"},
           {"3\n0 1\n1 2\n",
            "e.txt:1: expected two routers, such as 0 1, found '3'; if this is a title or a count"},
           {"left right\nright top\n", "e.txt:2: expected the numbers of two routers"},
           {"0,1\n#REF!,2\n", "found '#REF!'"},
           {"0 -1\n", "found '-1'"},
           {"0 1\n2\n", "e.txt:2: expected two routers"},
           {"0 1\n1 -> 2, 3\n", "e.txt:2"},
           {"0:1 2\n1:2 2\n", "found '0:1 2'"},
           {"1. 0 1\n", "the row's number"},
           {"0 1 1.250 m\n", "'1.250 m' may be grouped"},
           {"0 1 1.000\n", "e.txt:1: '1.000' may be grouped"},
           {"0 1 2 3\n1 0\n", "an adjacency list needs a colon"},
           {"0 1\n0 1\n", "e.txt:2:1: edge: the edge [0, 1] is repeated"},
           {"0 1\n1 0\n1 2\n", "list every edge both ways, [1, 2] too, or none"},
           {"0 1 2\n1 0 3\n", "with another delay"},
           {"3 2\n0 1\n1 2\n", "e.txt:1: this row may be an edge, or the counts of 3 routers and 2 edges"},
           {"2 3\n0 1\n1 2\n", "e.txt:1: this row may be an edge, or the counts of 3 routers and 2 edges"},
           {"u v weight\n0 1 5\n", "call its columns from, to and delay"},
           {"\x1F\x8B", "compressed with gzip"},
           {"", "at least one edge"}}) {
    EXPECT_THAT(refusal_to_load("graph", with(text)), HasSubstr(words)) << text;
  }
}

TEST_F(EdgeFiles, TakeFromTheScenarioWhatTheirRowsLeaveOpen) {
  EXPECT_EQ(edges_of("3 2\n0 1\n1 2\n", {"topology.routers=3"}), "[[0,1],[1,2]]");
  EXPECT_EQ(edges_of("3 2\n0 1\n1 2\n", {"topology.routers=4"}), "[[3,2],[0,1],[1,2]]");
  const std::string arrows = "0 -> 1\n2 <- 1\n2 <-> 0\n";
  EXPECT_EQ(edges_of(arrows, {"topology.directed=true"}), "[[0,1],[1,2],[2,0],[0,2]]");
  EXPECT_THAT(network("graph", with(arrows)).warnings, ElementsAre(HasSubstr("set topology.directed")));
  EXPECT_THAT(network("graph", with(arrows, {"topology.directed=false"})).warnings, testing::IsEmpty());
}

TEST(Networks, BadDescriptionsAreRefusedWithTheirCause) {
  for (const auto& [topology, words] : std::map<std::string, std::string>{
           {"graph, edges: [[0, 1], [2, 3]]", "disconnected: no path leads from router 0 to router 2"},
           {"graph, directed: true, edges: [[0, 1], [1, 0], [1, 2]]", "from router 2 to router 0"},
           {"graph, edges: [[0, 1], [1, 2]], directed: true", "no path leads from router 1 to router 0"},
           {"graph, edges: [[1, 2]]", "router 0 has no edge"},
           {"graph, edges: [[0, 1], {from: 1, to: 0}, [1, 2]]",
            "is repeated: it is first given at s.yaml:1:33"},
           {"graph, edges: [[0, 1], [1, 3]], routers: 3", "dangles: there is no router 3"},
           {"graph, edges: [[0]]", "dangles"},
           {"graph, edges: [[0, 1], [1, 1]]", "loops from router 1"},
           {"graph, edges: [[0, 16384]]", "limit of 16384 routers"},
           {"cayley, generators: ['(0 1)', '(0 1 2 3 4 5 6 7)']", "this group is too large"},
           {"cayley, generators: [[0, 1]]", "generator 0 is the identity"},
           {"cayley, generators: [[1, 1]]", "no permutation"},
           {"cayley, generators: ['(0 1)(1 2)']", "point 1 appears twice"},
           {"cayley, generators: ['(0 1)', '(0 1)(2 3)'], subgroup: ['(2 3)']", "in the same coset"},
           {"cayley, generators: ['(2 3)'], subgroup: ['(2 3)']", "is in the subgroup"},
           {"cayley, generators: ['(0 1 2 3 4)', '(1 2 4 3)'], subgroup: ['(1 4)(2 3)']",
            "HSH"},  // a "Petersen digraph"
           {"slim_fly, q: 9", "expected an odd prime"},
           {"slim_fly, q: 173", "the limit is 256 ports"},
           {"dragonfly, routers_per_group: 2, global_links: 1, groups: 4", "can join 2 to 3 groups"},
           {"butterfly, dimensions: 18, degree: 255", "262144 routers"},
           {"shuffle_exchange, dimensions: 15", "needs a table of routes"},
           {"fat_tree, dimensions: 3", "which takes 'levels'"}}) {
    EXPECT_THAT(refusal_to_load(topology), AllOf(HasSubstr("s.yaml:1:"), HasSubstr(words)));
  }
  for (const auto& [faults, words] :
       std::map<std::string, std::string>{{"{links: [[0, 3]]}", "no link joins routers 0 and 3"},
                                          {"{links: [[0, 1], [1, 0]]}", "given twice"},
                                          {"{routers: [4]}", "from 0 to 3"},
                                          {"{links: 2}", "a count goes under random_links"},
                                          {"{random_links: 5}", "a count from 0 to 4"},
                                          {"{random_links: 4, links: [[0, 1]]}", "only 3 are left"}}) {
    EXPECT_THAT(refusal_to_load("hypercube, dimensions: 2", {"faults=" + faults}), HasSubstr(words));
  }
}

TEST(Dragonfly, UgalDoublesMinimalRoutingsAdversarialLoadAndKeepsMostOfItsUniformLoad) {
  const std::string scenario = read_scenario_text(source_path("scenarios/fabrics/dragonfly.yaml"));
  const auto accepted = [&](const char* algorithm, const char* pattern) {
    return figure(simulate(scenario, {fmt::format("routing.algorithm={}", algorithm),
                                      fmt::format("traffic.pattern={}", pattern), "traffic.load=1",
                                      "run={warmup: 1000, measure: 1000, drain: false}"}),
                  "throughput.accepted");
  };
  EXPECT_GT(accepted("ugal", "next_group"), 2 * 0.125);  // one link for the eight terminals of a group
  EXPECT_NEAR(accepted("minimal", "next_group"), 0.125, 0.01);
  EXPECT_GT(accepted("ugal", "uniform"), 0.85 * accepted("minimal", "uniform"));
}

TEST(Faults, WithAnyOneLinkDeadEveryPacketArrivesByAnotherWay) {
  Json packets;
  for (unsigned pair = 0; pair < 16 * 16; ++pair) packets.push_back({{"from", pair / 16}, {"to", pair % 16}});
  unsigned runs = 0;
  for (const std::string topology : {"hypercube, dimensions: 4", "hyperx, shape: [4, 4]"}) {
    network(topology).topology().for_each_link([&](Address from, const Wire& wire) {
      if (from.router > wire.to.router) return;
      const std::set<RouterId> dead{from.router, wire.to.router};
      const std::string fault = fmt::format("faults.links=[[{}]]", fmt::join(dead, ","));
      const LoggedRun run =
          simulate_logged("topology: {kind: " + topology + "}",
                          {fault, "traffic.packets=" + packets.dump(),
                           fmt::format("routing.algorithm={}", kRoutingAlgorithms[2 + runs++ % 5].name)});
      EXPECT_EQ(run.packets.size(), packets.size());
      EXPECT_LE(network(topology, {fault}).topology().lanes(), 2);
      for (const PacketRow& packet : run.packets) {
        for (std::size_t hop = 0; hop < packet.hops; ++hop)
          ASSERT_NE((std::set{packet.path[hop], packet.path[hop + 1]}), dead);
      }
    });
  }
  EXPECT_EQ(runs, 32 + 48);
}

TEST(Faults, APacketThatMeetsNoneKeepsToDimensionOrder) {
  const Scenario scenario = network("hypercube, dimensions: 5", {"faults.links=[[0, 1]]"});
  std::vector<RouterId> path;
  scenario.fabric.routing->walk(27, 21, [&](RouterId router) { path.push_back(router); });
  EXPECT_THAT(path, ElementsAre(19, 23, 21));
  EXPECT_EQ(scenario.topology().lanes(), 2);
}

TEST(Faults, AMultibutterflyKeepsMorePairsThanAButterflyWhoseOnePathMustSurvive) {
  const auto connected = [](const std::string& kind) {
    double cut_off = 0;
    for (unsigned seed = 0; seed < 8; ++seed) {
      const Scenario scenario =
          network(kind + ", dimensions: 6", {"faults.random_links=5%", fmt::format("run.seed={}", seed)});
      cut_off += static_cast<double>(find_cut_off(scenario.topology(), 0).pairs);
    }
    return 1 - cut_off / (8 * 64 * 64);
  };
  EXPECT_NEAR(connected("butterfly"), std::pow(0.95, 6), 0.015);
  EXPECT_GT(connected("multibutterfly"), 0.98);
}

TEST(Faults, CutOffPacketsAreCountedAndHoldNothingUp) {
  const std::string line = "topology: {kind: mesh, shape: [4]}\nfaults: {links: [[1, 2]]}\n";
  const std::string half_lost = "pattern: map, map: [1, 3, 3, 0]";
  const Json batch =
      simulate(line + "traffic: {" + half_lost + ", packets_per_terminal: 3000, reply: {outstanding: 1}}");
  EXPECT_EQ(batch["packets"].dump(), R"({"created":18000,"delivered":12000,"unroutable":6000,"lost":0})");
  const Json steady = simulate(line + "traffic: {flows: [{" + half_lost + ", load: 0.4}]}");
  EXPECT_EQ(steady["status"], "ok");
  EXPECT_NEAR(figure(steady, "flows.flow0.packets.unroutable") / figure(steady, "packets.created"), 0.5,
              0.04);
  EXPECT_EQ(figure(steady, "packets.delivered") + figure(steady, "packets.unroutable"),
            figure(steady, "packets.created"));

  const Folder folder;
  folder.write("s.yaml", line + "traffic: {packets: [{from: 0, to: 3}]}");
  EXPECT_THAT(folder.run("flitwave run s.yaml --waves w.vcd").out,
              HasSubstr("Unroutable  1 measured packet"));
  EXPECT_THAT(folder.run("flitwave explain s.yaml --packet 0").err,
              HasSubstr("no path from terminal 0 to 3"));
  EXPECT_THAT(folder.run("flitwave analyze s.yaml").out,
              AllOf(HasSubstr("8 ordered pairs"), HasSubstr("0 -> 2")));
}

}  // namespace
}  // namespace flitwave::networks_test
