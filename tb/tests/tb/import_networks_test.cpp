// Importing BookSim's other networks: their wiring, terminals and routes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/import/booksim_import.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::import_networks_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

const std::string kCmesh = "topology = cmesh; c = 4; xr = 2; yr = 2;";
const std::string kDragonfly = "topology = dragonflynew; k = 2; n = 1; routing_function = min;";
const std::string kAnyNet = "topology = anynet; routing_function = min; network_file = imported.net;";

Scenario scenario_of(const std::string& config) {
  return parse_scenario(import_booksim(config, "a.cfg").yaml, "a.yaml");
}

ImportedScenario with_anynet(const std::string& lines, const std::string& settings = "") {
  const Folder folder;
  folder.write("imported.net", lines);
  return import_booksim(kAnyNet + settings, folder.path() / "a.cfg");
}

/// The routers that a packet meets after the first, and the delay of its links.
std::pair<std::vector<RouterId>, Delay> path_of(const Scenario& scenario, RouterId from, RouterId to) {
  std::pair<std::vector<RouterId>, Delay> path;
  for (std::vector<Route> routes; from != to; routes.clear()) {
    scenario.fabric.routing->list_routes({from, to}, routes);
    path.first.push_back(from = routes.at(0).hop.next);
    path.second += routes.at(0).hop.delay;
  }
  return path;
}

auto is_path(const std::vector<RouterId>& routers, Delay delay) { return std::pair(routers, delay); }

TEST(ImportNetworks, AFlySettlesTheDestinationsDigitsFromTheHighest) {
  const Scenario fly =
      scenario_of("topology = fly; k = 3; n = 3; routing_function = dest_tag; traffic = neighbor;");
  ASSERT_EQ(fly.topology().routers(), 3 * 9);
  // From terminal 012 to 120, in base 3, by rows 01, 11 and 12.
  EXPECT_EQ(fly.traffic.flows[0].pattern->chance(5, 15), 1);
  EXPECT_EQ(path_of(fly, fly.topology().injection(5).router, fly.topology().ejection(15).router),
            is_path({9 + 4, 18 + 5}, 2));
  EXPECT_EQ(scenario_of("topology = fly; k = 10; n = 1; routing_function = dest_tag;").topology().ports(0),
            10);
}

TEST(ImportNetworks, ADragonflysGlobalLinksLeadToTheGroupsInOrder) {
  const Scenario dragonfly = scenario_of(kDragonfly);
  EXPECT_EQ(dragonfly.topology().terminals(), 72);
  EXPECT_EQ(dragonfly.fabric.router.vc_map(*dragonfly.fabric.routing).vcs_of(0, bit(1)), bit(1));
  // Group 7 is the link 6 of group 2, on its router 3. Group 2 is the link 2 of group 7, on its router 1.
  EXPECT_EQ(path_of(dragonfly, 2 * 4, 7 * 4), is_path({2 * 4 + 3, 7 * 4 + 1, 7 * 4}, 10 + 100 + 10));
}

TEST(ImportNetworks, ACmeshTakesExpressLinksOnlyAlongItsEdges) {
  const Scenario express = scenario_of(kCmesh + "k = 6; routing_function = dor; traffic = neighbor;");
  EXPECT_EQ(path_of(express, 1, 35), is_path({4, 5, 23, 29, 35}, 6 + 2 + 6 + 2 + 2));
  EXPECT_EQ(path_of(express, 5, 3), is_path({4, 3}, 4));
  EXPECT_EQ(path_of(express, 6, 9), is_path({7, 8, 9}, 6));  // as short by way of the edge
  EXPECT_FALSE(express.fabric.router.allow_deadlock);
  // One step along each side of the 12x12 grid of terminals, from the last of router 0 to the first of
  // router 7.
  EXPECT_EQ(express.traffic.flows[0].pattern->chance(3, 7 * 4), 1);
  EXPECT_EQ(
      path_of(scenario_of(kCmesh + "k = 3; routing_function = dor_no_express; use_noc_latency = 0;"), 0, 5),
      is_path({1, 2, 5}, 3));
}

TEST(ImportNetworks, AnAnyNetKeepsTheFirstPathOfLeastDelayInEachDirection) {
  const ImportedScenario imported = with_anynet(
      "router 0 node 2 router 3 5 router 2 1 router 1 2\n"
      "router 1 router 3 1\nrouter 2 node 0 router 3 2\nnode 1 router 3\n",
      "traffic = hotspot(0);");
  const Scenario net = parse_scenario(imported.yaml, "elsewhere/a.yaml");
  EXPECT_EQ(path_of(net, 0, 3),
            is_path({2, 3}, 3));  // router 2 is nearer than router 1, so it is tried first
  EXPECT_EQ(path_of(net, 3, 0), is_path({0}, 1));
  EXPECT_EQ(path_of(net, 1, 2), is_path({0, 2}, 2));  // routers 0 and 3 are as near, and 0 is lower
  EXPECT_EQ(net.traffic.flows[0].pattern->chance(0, 1), 1);
  EXPECT_EQ(net.topology().ejection(1).router, 2);
  EXPECT_THAT(imported.notes, ElementsAre(HasSubstr("numbers the terminals")));
}

TEST(ImportNetworks, AnAnyNetThatCanDeadlockSaysSo) {
  std::string ring;
  for (int router = 0; router < 5; ++router)
    ring += fmt::format("router {0} node {0} router {1}\n", router, (router + 1) % 5);
  const ImportedScenario imported = with_anynet(ring);
  EXPECT_THAT(imported.notes, ElementsAre(HasSubstr("may deadlock")));
  EXPECT_TRUE(parse_scenario(imported.yaml, "a.yaml").fabric.router.allow_deadlock);
  EXPECT_THAT(with_anynet("router 0 node 0 node 1").notes, IsEmpty());
}

TEST(ImportNetworks, AnAnyNetsFileIsReadAsMeantOrRefusedAtItsLine) {
  EXPECT_EQ(
      with_anynet("\xEF\xBB\xBFRouter 0\tnode 0  router 1 9 \r\n\r\nROUTER 1 node 1\r\nrouter 0 router 1")
          .yaml,
      with_anynet("router 0 node 0 router 1\nrouter 1 node 1\n").yaml);
  for (const auto& [line, words] :
       {std::pair{"router 0 node 1 5", "imported.net:2: BookSim mistakes a node's delay"},
        {"node 0 node 1", "imported.net:2: a node can be joined only to a router"},
        {"router 1 node 0", "imported.net:2: node 0 is already joined to router 0"},
        {"router 0 router 1 0", "imported.net:2: expected a delay from 1"},
        {"router 0 router 1 2.5", "imported.net:2: expected a delay from 1"},
        {"router 0 router", "found the end of the line"},
        {"router 0 router 1024", "the limit of 1023"},
        {"# a comment", "allows no comments"},
        {"router 0 router 2", "there is no router 1"},
        {"router 0 node 2", "there is no node 1"},
        {"router 1 node 1", "no path leads from router 0 to router 1"}}) {
    EXPECT_THAT([text = std::string("router 0 node 0\n") + line] { with_anynet(text); },
                ThrowsMessage<InputError>(HasSubstr(words)));
  }
}

TEST(ImportNetworks, AnAnyNetsFileIsSoughtInTheWorkingFolderFirst) {
  const Folder folder;
  folder.write("sub/a.cfg", kAnyNet);
  folder.write("sub/imported.net", "router 0 node 0 node 1");
  EXPECT_THAT(folder.run("flitwave import sub/a.cfg").out, HasSubstr("terminals_per_router: 2"));
  folder.write("imported.net", "router 0 node 0 node 1 node 2");
  const ProgramRun both = folder.run("flitwave import sub/a.cfg");
  EXPECT_THAT(both.out, HasSubstr("terminals_per_router: 3"));
  EXPECT_THAT(both.err, HasSubstr("in the working folder"));
}

// BookSim's mean latency on the same settings, from one run of 15,000 measured cycles, or at least 6,000 on a
// cmesh, a dragonfly or another routing. Most are at over half the load that saturates them.
TEST(ImportNetworks, GiveBookSimsLatencyUnderLoad) {
  const std::string separable = "vc_allocator = separable_input_first; sw_allocator = separable_input_first;";
  const std::string by_class = "classes = 2; priority = class; class_priority = {0,1};";
  const std::string replies = "use_read_write = 1; read_reply_size = 5; write_request_size = 5;";
  const std::string fast = "internal_speedup = 2.0;";
  for (const auto& [settings, rate, latencies] :
       std::vector<std::tuple<std::string, std::string, std::vector<double>>>{
           {"topology = fattree; k = 3; n = 3; routing_function = nca; packet_size = 2; traffic = tornado;",
            "0.27",
            {36.1}},
           {"topology = fly; k = 2; n = 4; routing_function = dest_tag; traffic = transpose;",
            "0.052",
            {28.7}},
           {kDragonfly + "num_vcs = 16; packet_size = 1;", "0.03", {131.7}},
           {fmt::format("{}{}{}num_vcs = 3; vc_buf_size = 32;", kDragonfly, separable, fast),
            "0.03",
            {129.5}},
           {"routing_function = xy_yx; traffic = transpose;", "0.07", {24.07}},
           {"routing_function = adaptive_xy_yx; traffic = transpose;", "0.07", {23.75}},
           {"routing_function = romm; traffic = transpose;", "0.07", {24.48}},
           {separable + "routing_function = min_adapt; k = 6; num_vcs = 2;", "0.0625", {33.3}},
           {"routing_function = min_adapt; traffic = transpose;", "0.07", {29.26}},
           {kDragonfly + "routing_function = ugal; num_vcs = 3; vc_buf_size = 256; traffic = bad_dragon;",
            "0.0375",
            {444.6}},
           {kCmesh + "traffic = bitcomp;", "0.015", {34.5}},
           {kCmesh + "k = 3; routing_function = dor_no_express; traffic = tornado;", "0.04", {31.3}},
           {fast + "num_vcs = 2; vc_buf_size = 2;", "0.085", {29.7}},
           {fast + "output_buffer_size = 2;", "0.16", {26.1}},
           {"internal_speedup = 3.0; vc_buf_size = 2;", "0.1", {27.8}},
           {by_class + "packet_size = {8,1};", "{0.05,0.1}", {45.3, 23.4}},
           {by_class + separable, "{0.05,0.05}", {31.7, 25.1}},
           {"classes = 2; hold_switch_for_packet = 1; packet_size = {8,2};", "{0.05,0.08}", {43.8, 36.1}},
           {replies + "num_vcs = 16;", "0.1", {35.3}},
           {"topology = fly; k = 8; n = 1; routing_function = dest_tag; num_vcs = 16; use_read_write = 1;",
            "0.25",
            {9.09}}}) {
    const std::string config = fmt::format(
        "topology = mesh; k = 4; routing_function = dor; num_vcs = 4; packet_size = 4; {} injection_rate = "
        "{};"
        "warmup_periods = 1; sample_period = 3000; max_samples = 6;",
        settings, rate);
    const Json results = simulate(import_booksim(config, "a.cfg").yaml);
    for (std::size_t at = 0; at < latencies.size(); ++at) {
      const std::string key =
          latencies.size() == 1 ? "latency.mean" : fmt::format("flows.class{}.latency.mean", at);
      EXPECT_NEAR(figure(results, key), latencies[at], 0.05 * latencies[at]) << settings;
    }
  }
}

}  // namespace
}  // namespace flitwave::import_networks_test
