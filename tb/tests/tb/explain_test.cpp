// An explanation against the timing contract, the packet log, and contention small enough to work out.
#include <gmock/gmock.h>

#include "flitwave/tb/explain/explanation.hpp"
#include "flitwave/tb/explain/journey_recorder.hpp"
#include "support/program.hpp"
#include "tb/random_scenario.hpp"

namespace flitwave::explain_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Json explain_each(const std::string& text, const std::vector<PacketId>& packets) {
  const Scenario scenario = parse_scenario(text, "scenario.yaml");
  return in_child([&] {
    Simulation& simulation = Simulation::elaborate(scenario);
    Json explanations = Json::array();
    for (const PacketId packet : packets)
      explanations.push_back(explanation_json(record_journey(simulation, packet).journey.value(), scenario));
    return explanations;
  });
}

Cycle sum_of_causes(const Json& explanation) {
  Cycle sum = 0;
  for (const Json& cycles : explanation["breakdown"]) sum += cycles.get<Cycle>();
  return sum;
}

void expect_agrees_with_log(const Json& explanation, const PacketRow& row) {
  SCOPED_TRACE(explanation_text(explanation));
  EXPECT_EQ(explanation["latency"], row.latency());
  EXPECT_EQ(sum_of_causes(explanation), row.latency());
  EXPECT_EQ(explanation["injected"], row.injected);
  std::vector<RouterId> path;
  for (const Json& hop : explanation["hops"]) path.push_back(hop["router"]);
  EXPECT_EQ(path, row.path);
}

TEST(Explain, CausesSumToTheLatencyOfPacketsOfRandomScenarios) {
  constexpr std::size_t kPacketsEach = 6;
  std::set<std::string> causes_seen;
  unsigned revisits = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    RandomScenario draw(seed);
    const Json json = draw.any(seed % 3 != 0);
    const std::string scenario = (seed % 4 == 0 ? draw.with_receivers(json) : json).dump();
    SCOPED_TRACE(scenario);
    const std::vector<PacketRow> log = simulate_logged(scenario).packets;
    std::vector<PacketRow> rows;
    for (std::size_t at = 0; at < log.size(); at += log.size() / kPacketsEach + 1) rows.push_back(log[at]);
    const auto revisit = std::ranges::find_if(log, [](const PacketRow& row) {
      return std::set(row.path.begin(), row.path.end()).size() < row.path.size();
    });
    if (revisit != log.end()) rows.push_back(*revisit);
    revisits += revisit != log.end() ? 1 : 0;

    std::vector<PacketId> ids;
    std::ranges::transform(rows, std::back_inserter(ids), &PacketRow::id);
    const Json explanations = explain_each(scenario, ids);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      expect_agrees_with_log(explanations[at], rows[at]);
      EXPECT_TRUE(seed % 4 == 0 || explanations[at]["breakdown"]["receiver"] == 0);
      for (const auto& [cause, cycles] : explanations[at]["breakdown"].items()) {
        if (cycles > 0) causes_seen.insert(cause);
      }
    }
  }
  for (const auto& [name, cause] : kCauses) {
    const bool possible = cause != Cause::initial_delay && cause != Cause::deflection;
    EXPECT_EQ(causes_seen.contains(std::string(name)), possible) << name;
  }
  EXPECT_GT(revisits, 0);
}

TEST(Explain, ALonePacketPaysTheContractAndLosesNothing) {
  const Json explanation = explain_each(R"(
      topology: {kind: mesh, shape: [3], link_delay: 7, terminal_delay: 2}
      router: {pipeline: {route: 2, vc_alloc: 3, switch_alloc: 4, crossbar: 5}}
      traffic: {packets: [{at: 9, from: 0, to: 2, flits: 5}]})",
                                        {0})[0];
  const std::map<std::string, Cycle> contract{{"link", 2 * 7 + 2 * 2}, {"route", 3 * 2},
                                              {"vc_alloc", 3 * 3},     {"switch_alloc", 3 * 4},
                                              {"crossbar", 3 * 5},     {"serialisation", 5}};
  for (const auto& [cause, cycles] : explanation["breakdown"].items())
    EXPECT_EQ(cycles, contract.contains(cause) ? contract.at(cause) : 0) << cause;
  for (Cycle hop = 0; hop < 3; ++hop) {
    const Cycle arrival = 9 + 1 + 2 + hop * (2 + 3 + 4 + 5 + 7);
    EXPECT_EQ(explanation["hops"][hop]["arrival"], arrival);
    EXPECT_EQ(explanation["hops"][hop]["departure"], arrival + 2 + 3);
    EXPECT_EQ(explanation["hops"][hop]["tail_departure"], arrival + 2 + 3 + 4);
  }
}

TEST(Explain, APacketBehindOthersStillPaysEachStageAtEachRouter) {
  for (const std::string router : {"queueing: input", "queueing: virtual_output",
                                   "queueing: virtual_output, switching: store_and_forward"}) {
    const Json explanations = explain_each(
        "{topology: {kind: mesh, shape: [3]}, router: {vcs: 1, buffer_flits: 16, " + router +
            ", pipeline: {route: 2, vc_alloc: 3}}, traffic: {packets: [{from: 1, to: 2, flits: 12},"
            " {from: 0, to: 2}, {from: 0, to: 2}, {from: 0, to: 2}]}}",
        {1, 2, 3});
    for (const Json& explanation : explanations) {
      EXPECT_EQ(explanation["breakdown"]["route"], 3 * 2) << router;
      EXPECT_EQ(explanation["breakdown"]["vc_alloc"], 3 * 3) << router;
    }
    EXPECT_GT(explanations[2]["breakdown"]["behind_packet"], 0) << router;
  }
}

/// Everything that packet 1 loses, in one router with three terminals.
std::string losses_of_second(const std::string& router, const std::string& packets) {
  const Json explanation =
      explain_each("{topology: {kind: single_router, terminals_per_router: 3}, router: {" + router +
                       "}, traffic: {packets: [" + packets + "]}}",
                   {1})[0];
  std::string text;
  for (const Json& losses : {explanation["lost_at_source"], explanation["hops"][0]["lost"]}) {
    for (const Json& loss : losses)
      text +=
          loss["cycles"].dump() + " " + loss["cause"].get<std::string>() + " " + loss["packet"].dump() + ";";
  }
  return text;
}

TEST(Explain, ContentionIsChargedToItsCauseAndPacket) {
  // Packet 0 takes the terminal's link for 4 cycles. With one VC, its tail then leaves the buffer 2 cycles
  // late.
  const std::string same_source = "{from: 0, to: 1}, {from: 0, to: 2}";
  EXPECT_EQ(losses_of_second("vcs: 2", same_source), "4 source_queue 0;");
  EXPECT_EQ(losses_of_second("vcs: 1", same_source), "4 source_queue 0;2 behind_packet 0;");
  // Packet 0 holds the output's only VC in cycles 3 to 7, and packet 1 asks for it from cycle 4.
  EXPECT_EQ(losses_of_second("vcs: 1", "{from: 0, to: 2}, {at: 1, from: 1, to: 2}"), "4 no_vc 0;");
  // Packet 0 keeps the crossbar in cycles 4 to 7, and packet 1 asks for it from cycle 5.
  EXPECT_EQ(losses_of_second("hold_switch: true", "{from: 0, to: 2}, {at: 1, from: 1, to: 2}"),
            "3 lost_switch 0;");
  // The tail comes 7 cycles after the head.
  EXPECT_THAT(
      losses_of_second("switching: store_and_forward", "{from: 0, to: 0}, {from: 1, to: 2, flits: 8}"),
      "7 store_and_forward null;");
}

TEST(Explain, ShallowBuffersCostWhatTheCreditLoopPredicts) {
  const Json explanation = explain_each(
      "{topology: {kind: mesh, shape: [3]}, router: {buffer_flits: 2},"
      " traffic: {packets: [{from: 0, to: 2, flits: 9}]}}",
      {0})[0];
  EXPECT_EQ(explanation["breakdown"]["no_credit"], (9 - 1) / 2 * (5 - 2));
}

TEST(Explain, TheWaitInAReceiversBufferIsChargedToIt) {
  const Json explanation = explain_each(
      "{topology: {kind: mesh, shape: [3]}, receivers: [{terminals: [2], rate: 0.25}],"
      " traffic: {packets: [{from: 0, to: 2, flits: 5}]}}",
      {0})[0];
  EXPECT_EQ(explanation["breakdown"]["receiver"], (5 - 1) * (4 - 1));
  EXPECT_EQ(sum_of_causes(explanation), explanation["latency"]);
}

TEST(Explain, TheSlowestPacketHasTheMaximumLatency) {
  const Folder folder;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    folder.write("s.yaml", RandomScenario(seed).any(seed % 2 == 0).dump());
    folder.run("flitwave run s.yaml --json r.json");
    ASSERT_EQ(folder.run("flitwave explain s.yaml --packet slowest --json e.json").exit_code, 0) << seed;
    EXPECT_EQ(folder.json("e.json")["packet"], folder.json("r.json")["slowest_packet"]);
    EXPECT_EQ(sum_of_causes(folder.json("e.json")), folder.json("r.json")["latency"]["max"]);
  }
}

TEST(Explain, AStuckPacketIsFollowedAsFarAsItGot) {
  const Folder folder;
  folder.write("s.yaml",
               "{extends: " + Json(source_path("scenarios/torus_deadlock.yaml")).dump() + ", expect: none}");
  folder.run("flitwave run s.yaml --json r.json");
  const Json results = folder.json("r.json");
  const Json& cycle = results["deadlock"]["cycle"];
  const Json waiter =
      *std::ranges::find_if(cycle, [](const Json& each) { return each["waits_for"] == "vc"; });
  const ProgramRun ran =
      folder.run("flitwave explain s.yaml --json e.json --waves e.vcd --packet " + waiter["packet"].dump());
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("still on its way"), HasSubstr("ends as deadlock"),
                             HasSubstr("gtkwave e.vcd")));
  const Json explanation = folder.json("e.json");
  EXPECT_TRUE(explanation["latency"].is_null());
  EXPECT_EQ(explanation["hops"].back()["router"], waiter["router"]);
  EXPECT_EQ(explanation["hops"].back()["lost"].back()["cause"], "no_vc");
  EXPECT_EQ(sum_of_causes(explanation), results["cycles"].get<Cycle>() - explanation["at"].get<Cycle>());
}

TEST(Explain, EachFlowHasItsSlowestPacketInThePacketLog) {
  const Folder folder;
  folder.write("s.yaml",
               "{topology: {kind: mesh, shape: [4]}, traffic: {flows: [{name: Long, packet_flits: 9, "
               "packets_per_terminal: 2}, {name: 'a, b', packet_flits: 1, packets_per_terminal: 5}]}}");
  folder.run("flitwave run s.yaml --json r.json --packets p.csv");
  EXPECT_THAT(folder.read("p.csv"), HasSubstr(",hops,path,flow\n"));
  for (const auto& [name, typed, field] :
       {std::tuple{"Long", "long", "Long"}, {"a, b", "a, b", "\"a, b\""}}) {
    const Json found = Json::parse(
        folder.run(std::string("flitwave explain s.yaml --json - --packet 'slowest:") + typed + "'").out);
    EXPECT_EQ(found["flow"], name);
    EXPECT_EQ(found["latency"], folder.json("r.json")["flows"][name]["latency"]["max"]);
    EXPECT_THAT(folder.read("p.csv"),
                testing::ContainsRegex("\n" + found["packet"].dump() + ",[0-9, ]*," + field + "\n"));
  }
  folder.run("flitwave run s.yaml --set traffic.trace=p.csv --json again.json");
  EXPECT_EQ(folder.json("again.json")["packets"], folder.json("r.json")["packets"]);
  EXPECT_THAT(folder.run("flitwave explain s.yaml --packet slowest:lnog").err,
              HasSubstr("choices are Long, a, b"));
}

TEST(Explain, TheOldestPacketIsTheOneStuckLongest) {
  // Five packets close a ring. Packet 0 is created before them, but a long link brings it there later.
  const Folder folder;
  folder.write(
      "s.yaml",
      "{topology: {kind: torus, shape: [5, 3], link_delay: [1, 100]}, router: {vcs: 1, buffer_flits: 2},"
      " routing: {allow_deadlock: true}, traffic: {packet_flits: 20, packets: [{from: 5, to: 2},"
      " {at: 11, from: 0, to: 2}, {at: 11, from: 1, to: 3}, {at: 10, from: 2, to: 4},"
      " {at: 11, from: 3, to: 0}, {at: 11, from: 4, to: 1}]}}");
  const auto explain = [&](const std::string& packet) {
    const ProgramRun ran = folder.run("flitwave explain s.yaml --json - --packet " + packet);
    EXPECT_EQ(ran.exit_code, 3) << ran.err;
    return Json::parse(ran.out);
  };
  const Json oldest = explain("oldest");
  EXPECT_EQ(oldest["packet"], 3);
  for (const char* other : {"0", "1", "2", "4", "5"})
    EXPECT_LT(oldest["hops"].back()["arrival"], explain(other)["hops"].back()["arrival"]);
}

TEST(Explain, AnUnknownPacketIsRefusedAndNothingIsWritten) {
  const Folder folder;
  folder.write("s.yaml", "{topology: {kind: mesh, shape: [2]}, traffic: {load: 0}}");
  for (const auto& [packet, message] : {std::pair{"7", "no packet 7"},
                                        {"slowest", "no measured packet"},
                                        {"slowest:x", "has no flows"},
                                        {"oldest", "no packet was left stuck"},
                                        {"-1", "expected a packet's id"},
                                        {"fastest", "found 'fastest'"}}) {
    const ProgramRun ran =
        folder.run(std::string("flitwave explain s.yaml --json e.json --waves e.fst --packet=") + packet);
    EXPECT_EQ(ran.exit_code, 2);
    EXPECT_THAT(ran.err, HasSubstr(message));
    EXPECT_THAT(folder.names(), testing::ElementsAre("s.yaml"));
  }
}

}  // namespace
}  // namespace flitwave::explain_test
