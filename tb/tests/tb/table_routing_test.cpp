// Routing by the user's own table.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/analysis/analysis.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::table_routing_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Router 0 reaches its neighbour 3 the long way round, as the ring is used as a line.
const std::string kRing = "topology: {kind: torus, shape: [4]}\n";
const std::string kLine = "routing: {next_hops: [[0, 1, 1, 1], [0, 1, 2, 2], [1, 1, 2, 3], [2, 2, 2, 3]]}\n";
const std::string kClockwise = "[[0, 1, 1, 1], [2, 1, 2, 2], [3, 3, 2, 3], [0, 0, 0, 3]]";

std::string line_as_rows(std::string_view format) {
  std::string text;
  for (int router = 0; router < 4; ++router) {
    for (int to = 0; to < 4; ++to)
      text += fmt::format(fmt::runtime(format), router, to,
                          router + (to > router   ? 1
                                    : to < router ? -1
                                                  : 0));
  }
  return text;
}

TEST(TableRouting, IsFollowedByTheHardwareTheStepModelAndTheAnalysis) {
  const std::string text = kRing + kLine + "traffic: {packets: [{from: 0, to: 3, flits: 4}]}";
  const LoggedRun run = simulate_logged(text);
  EXPECT_THAT(run.packets.at(0).path, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(run.packets.at(0).latency(), 5 * 4 + 4 + 1);

  const Scenario uniform = parse_scenario(kRing + kLine, "s.yaml");
  const Json analysis = analyze(uniform.fabric, uniform.traffic, 0);
  EXPECT_EQ(analysis["deadlock_free"], true);
  EXPECT_EQ(analysis["vcs_needed"], 1);
  EXPECT_EQ(analysis["ideal_throughput"], 1);  // two sources send half of their flits over the middle link
  EXPECT_EQ(analysis["routes"]["destinations"][2]["routes"][0]["hops"], 3);

  const Folder folder;
  folder.write("s.yaml", text);
  EXPECT_EQ(figure(Json::parse(folder.run("flitwave steps s.yaml --json -").out), "hops.mean"), 3);
  EXPECT_EQ(Json::parse(folder.run("flitwave explain s.yaml --packet 0 --json -").out)["latency"], 25);
}

TEST(TableRouting, ThatCopiesATopologysOnePathGivesItsResults) {
  for (const std::string topology : {"{kind: mesh, shape: [3, 4], links_per_pair: [2, 1]}",
                                     "{kind: butterfly, dimensions: 3}", "{kind: hyperx, shape: [3, 3]}"}) {
    const std::string text =
        fmt::format("topology: {}\ntraffic: {{load: 0.3}}\nrun: {{warmup: 100, measure: 500}}", topology);
    const Scenario scenario = parse_scenario(text, "s.yaml");
    const Topology& fabric = scenario.topology();
    Json rows(fabric.routers(), Json(fabric.routers(), nullptr));
    for (TerminalId id = 0; id < fabric.terminals(); ++id) {
      const RouterId to = fabric.ejection(id).router;
      for (RouterId here = 0; here < fabric.routers(); ++here) {
        if (here != to && fabric.reaches(here, to)) rows[here][to] = fabric.minimal_hop({here, to}, 0).next;
      }
    }
    EXPECT_EQ(simulate(text, {"routing.next_hops=" + rows.dump()})["latency"], simulate(text)["latency"])
        << topology;
  }
}

TEST(TableRouting, BreaksARingByVcClassesOrRunsItOnRequest) {
  const std::string heavy = kRing +
                            "router: {buffer_flits: 2}\ntraffic: {load: 1, packet_flits: 16}\n"
                            "run: {warmup: 0, measure: 4000, drain: false}\n";
  const std::string ring = "routing.next_hops=" + kClockwise;
  EXPECT_THAT(refusal(heavy, {ring}),
              HasSubstr("can deadlock: packets on each of the links 0 -> 1 -> 2 -> 3 -> 0"));
  EXPECT_EQ(simulate(heavy, {ring, "routing.allow_deadlock=true", "router.vcs=1"})["status"], "deadlock");

  // A packet is in class 1 until it has crossed from router 3 to router 0.
  const std::string dateline =
      "routing.next_hops=[[~, 1, 1, 1], [[2, 1], ~, 2, 2], [[3, 1], [3, 1], ~, 3], "
      "[[0, 1], [0, 1], [0, 1], ~]]";
  EXPECT_EQ(simulate(heavy, {dateline, "router.vcs=2"})["status"], "saturated");
  EXPECT_THAT(refusal(heavy, {dateline, "router.vcs=1"}), HasSubstr("needs at least 2 VCs"));
  const Json whole = resolved(heavy, {dateline});
  EXPECT_EQ(resolved(whole.dump()), whole);
}

TEST(TableRouting, NamesTheEntryAtFault) {
  const auto with_row_1 = [](const char* row) {
    return fmt::format("routing: {{next_hops: [[0, 1, 1, 1], {}, [1, 1, 2, 3], [2, 2, 2, 3]]}}", row);
  };
  expect_refused(kRing, {{with_row_1("[0, 1, 2, ^3]"), "no working link leads from router 1 to router 3"},
                         {with_row_1("[0, 1, 2, ^0]"), "packets for router 3 go round a loop: 0 -> 1 -> 0"},
                         {with_row_1("[^none, 1, 2, 2]"), "router 1 has no next hop towards router 0"},
                         {with_row_1("[0, 1, 2, ^4]"), "from 0 to 3"},
                         {with_row_1("[0, 1, 2, [2, ^64]]"), "from 0 to 63"},
                         {with_row_1("^[0, 1, 2]"), "each of the 4 routers"},
                         {"routing: {algorithm: ^table}", "needs its next_hops, or a file"},
                         {"routing: {file: a.csv, ^next_hops: []}", "a table that is in a file"}});
  EXPECT_THAT(refusal(kRing + kLine, {"router.switching=deflection"}), HasSubstr("takes no table"));
  EXPECT_THAT(refusal(kRing + kLine, {"topology.shape=[1025]"}),
              HasSubstr("limit is a table of 1024 routers"));
  EXPECT_EQ(resolved(kRing + kLine, {"routing.algorithm=minimal"}), resolved(kRing));
}

TEST(TableRouting, MustAvoidTheFaultsThatItIsToldOf) {
  const std::string text = kRing + kLine + "traffic: {packets: [{from: 0, to: 3}]}";
  EXPECT_EQ(figure(simulate(text, {"faults.links=[[0, 3]]"}), "hops.mean"), 3);
  EXPECT_THAT(refusal(text, {"faults.links=[[1, 2]]"}),
              HasSubstr("no working link leads from router 2 to router 1"));
  EXPECT_EQ(figure(simulate(text, {"faults={links: [[1, 2]], reroute: false}"}), "packets.lost"), 1);
  EXPECT_EQ(figure(simulate(text, {"faults.routers=[3]"}), "packets.unroutable"), 1);
}

TEST(TableRouting, ReadsAFileAsPeopleSaveIt) {
  const Folder folder;
  const std::string text = kRing + "routing: {file: hops.csv}";
  for (const std::string& rows :
       {line_as_rows("{} {} {}\n"),
        "\xEF\xBB\xBFRouter,Destination,Next\r\n\r\n" + line_as_rows("{},{},{},\r\n"),
        "# a line\nnext; class; router; destination\n" + line_as_rows("{2}; 0; {0}; {1}  # hop\n"),
        line_as_rows("{}\t{} {}\t0\n"),
        "remark,router,destination,next\n" + line_as_rows("\"a, b\",{},{},{}\n")}) {
    const std::filesystem::path file = folder.write("hops.csv", rows);
    const Scenario scenario = parse_scenario(text, folder.path() / "s.yaml");
    EXPECT_EQ(scenario.resolved, resolved(kRing + kLine)) << rows;
    EXPECT_EQ(scenario.files.back(), file);
  }
  for (const auto& [rows, words] : std::vector<std::pair<std::string, std::string>>{
           {"1 0 0\n\n2 0 0\n", "hops.csv:3: no working link leads from router 2 to router 0"},
           {"1 0 0\n", "hops.csv: router 2 has no next hop towards router 0"},
           {"1 0 2\n", "hops.csv:1: router 2 has no next hop towards router 0, yet router 1 sends"},
           {"1 0 0\n1 0 2\n", "hops.csv:2: router 1 already has a next hop towards router 0, on line 1"},
           {"1 0\n", "hops.csv:1: next: expected a whole number from 0 to 3, found nothing"},
           {"1,,0,0\n", "hops.csv:1: destination: expected a whole number"},
           {"1 0 4\n", "hops.csv:1: next: expected a whole number from 0 to 3"},
           {"router,destination,port\n",
            "hops.csv:1: expected an entry, or a header with a column 'next'"}}) {
    folder.write("hops.csv", rows);
    EXPECT_THAT(refusal(text, {}, folder.path() / "s.yaml"), HasSubstr(words));
  }
}

}  // namespace
}  // namespace flitwave::table_routing_test
