// What a waveform holds, and what GTKWave makes of it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/hw/switch/queue_state.hpp"
#include "flitwave/tb/io/text.hpp"
#include "support/simulate.hpp"
#include "tb/waves_reader.hpp"

namespace flitwave::waves_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Waves : public testing::Test {
 protected:
  std::string succeed(const std::string& command) const {
    const ProgramRun ran = folder.run(command);
    EXPECT_EQ(ran.exit_code, 0) << command << '\n' << ran.err;
    return ran.out;
  }

  Folder folder;
};

struct Timing {
  Cycle route, vc_alloc, switch_alloc, crossbar, credit, link, terminal, picoseconds;
  const char* file;
};

constexpr Cycle kFlits = 4;
constexpr Cycle kDepth = 32;

Timeline per_flit(Cycle head, std::int64_t value) {
  return {{head, value}, {head + 1, value}, {head + 2, value}, {head + 3, value}};
}

void expect_packet_on_link(const ReadBack& dump, const std::string& side, Cycle head, std::int64_t vc) {
  SCOPED_TRACE(side);
  EXPECT_EQ(dump.active(side + "_valid", 0), per_flit(head, 1));
  EXPECT_EQ(dump.active(side + "_kind"), (Timeline{{head, 1}, {head + 1, 0}, {head + 2, 0}, {head + 3, 2}}));
  EXPECT_EQ(dump.active(side + "_vc"), per_flit(head, vc));
  EXPECT_EQ(dump.active(side + "_packet"), per_flit(head, 0));
  EXPECT_EQ(dump.active(side + "_destination"), per_flit(head, 3));
}

/// Checks every cycle of a lone packet's stay in one router, and returns when its head reaches the next.
Cycle expect_hop(const ReadBack& dump, const Timing& timing, Address input, Port output, Cycle arrival) {
  const std::string in = fmt::format("router_{}.port_{}.", input.router, input.port);
  const std::string out = fmt::format("router_{}.port_{}.", input.router, output);
  SCOPED_TRACE(in);
  const Cycle to_grant = timing.route + timing.vc_alloc;
  const Cycle grant = arrival + to_grant;
  const Cycle on_wire = grant + timing.switch_alloc + timing.crossbar;
  const Cycle next = on_wire + (output == 0 ? timing.terminal : timing.link);
  expect_packet_on_link(dump, in + "in", arrival, 0);
  expect_packet_on_link(dump, out + "out", on_wire, 0);
  for (const char* name : {"vc_request", "vc_grant"})
    EXPECT_EQ(dump.active(in + name, 0), (Timeline{{arrival + timing.route, 1}})) << name;
  for (const char* name : {"switch_request", "switch_grant"})
    EXPECT_EQ(dump.active(in + name, 0), per_flit(grant, 1)) << name;
  EXPECT_EQ(dump.active(out + "crossbar_select"), per_flit(grant + timing.switch_alloc, input.port));
  EXPECT_EQ(dump.active(in + "in_credit", 0), per_flit(grant + 1, 1));
  if (output != 0) {
    EXPECT_EQ(dump.active(out + "out_credit", 0),
              per_flit(next + to_grant + 1 + timing.link + timing.credit, 1));
  }

  Timeline states = per_flit(grant, static_cast<int>(Activity::moving));
  for (Cycle cycle = arrival; cycle < grant; ++cycle)
    states[cycle] = static_cast<int>(cycle < arrival + timing.route ? Activity::route : Activity::vc_alloc);
  EXPECT_EQ(dump.active(in + "vc_0.state", 0), states);
  EXPECT_EQ(dump.at(in + "vc_0.occupancy", grant), std::min(kFlits, to_grant + 1));
  EXPECT_EQ(dump.at(in + "vc_0.route", grant), output);
  EXPECT_EQ(dump.at(in + "vc_0.output_vc", grant), 0);
  EXPECT_EQ(dump.at(out + "vc_0.credits", grant), kDepth);
  EXPECT_EQ(dump.at(out + "vc_0.credits", grant + 1), kDepth - 1);
  return next;
}

TEST_F(Waves, ShowTheRequestsThatWereReallyMade) {
  // Both heads arrive in cycle 2, and from cycle 3 want the only VC of one output.
  folder.write(
      "s.yaml",
      "{topology: {kind: single_router, terminals_per_router: 3}, router: {vcs: 1, speculative: true},"
      " traffic: {packets: [{from: 0, to: 2, flits: 3}, {from: 1, to: 2, flits: 1}]}}");
  succeed("flitwave run s.yaml --waves w.vcd");
  const ReadBack dump(folder, "w.vcd", 1000);
  EXPECT_EQ(dump.active("router_0.port_0.switch_request", 0), (Timeline{{3, 1}, {4, 1}, {5, 1}}));
  EXPECT_EQ(dump.active("router_0.port_0.switch_speculation", 0), (Timeline{{3, 1}}));
  // The loser bids for both in vain, and then for nothing until the VC is free.
  for (const std::string name : {"vc_request", "switch_request", "switch_speculation"})
    EXPECT_EQ(dump.active("router_0.port_1." + name, 0), (Timeline{{3, 1}, {6, 1}})) << name;
  for (const std::string name : {"vc_grant", "switch_grant"})
    EXPECT_EQ(dump.active("router_0.port_1." + name, 0), (Timeline{{6, 1}})) << name;
}

TEST_F(Waves, ShowEachFlitCreditAndGrantInTheCycleThatTheContractPredicts) {
  for (const Timing& timing :
       {Timing{1, 1, 1, 1, 0, 1, 1, 1000, "w.vcd"}, Timing{1, 1, 1, 1, 0, 1, 1, 1000, "w.fst"},
        Timing{0, 0, 1, 0, 0, 1, 1, 333, "w.vcd"}, Timing{2, 3, 2, 2, 2, 7, 3, 400, "w.fst"},
        Timing{0, 1, 3, 0, 1, 2, 2, 1'000'000, "w.vcd"}}) {
    // The second packet keeps the run going until every credit is back, without touching the first one's
    // path.
    const std::string scenario = fmt::format(
        "{{clock: {}ps, topology: {{kind: hypercube, dimensions: 2, link_delay: {}, terminal_delay: {}}},"
        " router: {{vcs: 1, buffer_flits: {}, pipeline: {{route: {}, vc_alloc: {}, switch_alloc: {}, "
        "crossbar: {},"
        " credit: {}}}}}, traffic: {{packets: [{{at: 5, from: 0, to: 3}}, {{at: 80, from: 1, to: 1}}]}}}}",
        timing.picoseconds, timing.link, timing.terminal, kDepth, timing.route, timing.vc_alloc,
        timing.switch_alloc, timing.crossbar, timing.credit);
    SCOPED_TRACE(scenario);
    folder.write("s.yaml", scenario);
    succeed(fmt::format("flitwave run s.yaml --packets p.csv --waves {}", timing.file));
    const ReadBack dump(folder, timing.file, timing.picoseconds);
    Cycle head = expect_hop(dump, timing, {0, 0}, 2, 5 + 1 + timing.terminal);
    head = expect_hop(dump, timing, {2, 2}, 1, head);
    head = expect_hop(dump, timing, {3, 1}, 0, head);
    EXPECT_EQ(parse_packets(folder.read("p.csv")).front().delivered, head + kFlits - 1);
    EXPECT_EQ(dump.at("cycle", 17), 17);
    EXPECT_EQ(dump.active("rst", 0), (Timeline{{0, 1}}));
  }
}

constexpr const char* kBusy =
    "{topology: {kind: hyperx, shape: [3, 3], link_delay: [1, 6]}, routing: {algorithm: ugal, bias: 0},"
    " traffic: {pattern: tornado, load: 0.7}, run: {warmup: 100, measure: 200}}";

TEST_F(Waves, HoldTheWeightsThatExplainGives) {
  folder.write("s.yaml", kBusy);
  std::set<bool> choices;
  for (PacketId packet = 180; packet < 192; ++packet) {
    succeed(fmt::format("flitwave explain s.yaml --packet {} --json e.json --waves w.vcd", packet));
    const Json hop = folder.json("e.json")["hops"][0];
    const ReadBack dump(folder, "w.vcd");
    const auto held = [&](const std::string& name) {
      return dump.at(fmt::format("router_{}.port_0.vc_{}.{}", hop["router"].dump(), hop["vc"].dump(), name),
                     hop["departure"]);
    };
    std::map<bool, std::set<std::int64_t>> weights;
    for (const Json& each : hop.at("candidates")) {
      weights[each["detour"]].insert(std::llround(each["weight"].get<double>()));
      if (each["chosen"] == false) continue;
      choices.insert(each["detour"].get<bool>());
      EXPECT_EQ(held("detour") == 1, each["detour"]);
      EXPECT_EQ(held("route"), each["port"]);
    }
    EXPECT_EQ(held("packet"), packet);
    EXPECT_EQ(held("minimal_weight"), *weights.at(false).begin());
    EXPECT_EQ(held("detour_weight"), weights[true].empty() ? kNothing : *weights[true].begin());
  }
  EXPECT_EQ(choices.size(), 2);
}

TEST_F(Waves, LeaveTheResultsUnchanged) {
  folder.write("s.yaml", kBusy);
  for (const std::string command :
       {"run s.yaml", "explain s.yaml --packet slowest",
        "run s.yaml --set 'traffic={packets: [{at: 3, from: 0, to: 8}, {from: 1, to: 8}]}'"}) {
    const std::string plain = succeed("flitwave " + command + " --json -");
    for (const char* file : {"w.vcd", "w.fst"})
      EXPECT_EQ(succeed(fmt::format("flitwave {} --json - --waves {}", command, file)), plain) << command;
  }
}

TEST_F(Waves, OfAWindowEqualThatPartOfTheWholeRun) {
  folder.write("s.yaml", kBusy);
  succeed("flitwave run s.yaml --waves all.fst");
  EXPECT_THAT(
      succeed("flitwave run s.yaml --waves part.vcd --set 'waves={routers: [7, 2], from: 150, to: 170}'"),
      HasSubstr("routers 7, 2; cycles 150 to 170. To open it:\n  gtkwave part.vcd part.gtkw\n"));
  const ReadBack all(folder, "all.fst");
  const ReadBack part(folder, "part.vcd");
  EXPECT_EQ(part.first(), 150);
  EXPECT_EQ(part.last(), 170);
  for (RouterId router = 0; router < 9; ++router)
    EXPECT_EQ(part.has_router(router), router == 7 || router == 2);
  for (const auto& [whole_name, changes] : part.changes) {
    const std::string name = whole_name.substr(whole_name.find('.') + 1);
    for (Cycle cycle = 150; cycle <= 170; ++cycle)
      ASSERT_EQ(part.at(name, cycle), all.at(name, cycle)) << name;
  }
}

TEST_F(Waves, OfALargeFabricTakeACornerOrTheDirectedPathsAndSaySo) {
  folder.write("s.yaml", "{topology: {kind: hypercube, dimensions: 5}, run: {warmup: 0, measure: 20}}");
  const std::string run = "flitwave run s.yaml --waves w.vcd ";
  EXPECT_THAT(succeed(run), HasSubstr("routers 0, 1, 2, 4;"));
  EXPECT_THAT(succeed(run + "--set traffic.sources=[31]"), HasSubstr("routers 31, 30, 29, 27;"));
  EXPECT_THAT(succeed(run + "--set 'traffic.packets=[{from: 27, to: 21}]'"),
              HasSubstr("routers 27, 19, 23, 21;"));
}

TEST_F(Waves, KeepTrueTimeAcrossAnIdleGapAndExplainAnEmptyWindow) {
  folder.write("s.yaml",
               "{topology: {kind: mesh, shape: [2]}, traffic: {packets: [{from: 0, to: 1}, {at: 1e9, from: "
               "0, to: 1}]}}");
  const std::string run = "flitwave run s.yaml --waves w.vcd ";
  succeed(run);
  const ReadBack dump(folder, "w.vcd");
  EXPECT_EQ(dump.at("router_0.port_0.in_packet", 1'000'000'002), 1);
  EXPECT_LT(dump.changes.at("fabric.cycle").size(), 200);
  EXPECT_THAT(succeed(run + "--set 'waves={from: 500, to: 600}'"), HasSubstr("idle in cycles 500 to 600"));
  EXPECT_THAT(
      succeed(run + "--set waves.from=2e9"),
      AllOf(HasSubstr("starts in cycle 2000000000"), HasSubstr("nothing happened after cycle 10000000")));
  EXPECT_EQ(ReadBack(folder, "w.vcd").at("router_0.port_0.in_valid", 0), kNothing);
}

std::multiset<std::string> rows_named_in(const std::string& save_file) {
  std::multiset<std::string> rows;
  for (const std::string& line : split(save_file, '\n')) {
    if (line.starts_with("fabric.")) rows.insert(line);
    if (line.starts_with("+{")) rows.insert(line.substr(line.find('}') + 2));  // after its alias
  }
  return rows;
}

constexpr const char* kListRows = R"(
    set file [open rows.txt w]
    puts $file [join [gtkwave::getDisplayedSignals] "\n"]
    close $file
    for {set time [gtkwave::getMinTime]} {$time < [gtkwave::getMinTime] + 20000} {incr time 1000} {
      gtkwave::setMarker $time
      for {set row 0} {$row < 40} {incr row} { puts [gtkwave::getTraceValueAtMarkerFromIndex $row] }
    }
    gtkwave::/File/Quit)";

TEST_F(Waves, OpenInGtkwaveWithEverySignalAndFilterAfterTheirFolderMoves) {
  folder.write("s.yaml", kBusy);
  folder.write("elsewhere/list.tcl", kListRows);
  for (const auto& [command, format] : {std::pair{"run s.yaml --set waves.routers=[4]", "vcd"},
                                        std::pair{"explain s.yaml --packet 9", "fst"}}) {
    SCOPED_TRACE(command);
    EXPECT_THAT(succeed(fmt::format("mkdir 'first home' && flitwave {} --waves 'first home/my run.{}'",
                                    command, format)),
                HasSubstr(fmt::format("gtkwave 'first home/my run.{}' 'first home/my run.gtkw'", format)));
    const std::multiset<std::string> named = rows_named_in(folder.read("first home/my run.gtkw"));
    const std::string values =
        succeed(fmt::format("mv 'first home' 'new {0}' && cd elsewhere && HOME=$PWD timeout 100 xvfb-run -a "
                            "gtkwave -S list.tcl '../new {0}/my run.{0}' '../new {0}/my run.gtkw'",
                            format));
    const std::vector<std::string> rows = split(folder.read("elsewhere/rows.txt"), '\n');
    EXPECT_GT(named.size(), 300);
    std::multiset shown(rows.begin(), rows.end());
    shown.erase("");
    EXPECT_EQ(shown, named);
    EXPECT_THAT(values, AllOf(HasSubstr("vc_alloc"), HasSubstr("moving")));
    if (std::string_view(format) == "fst") {
      EXPECT_THAT(values, HasSubstr("tail"));
    }
  }
}

TEST_F(Waves, OpenInGtkwaveJustBeforeThePacketLeavesItsSource) {
  folder.write("s.yaml",
               "{topology: {kind: mesh, shape: [8]},"
               " traffic: {packets: [{from: 0, to: 7, flits: 500}, {from: 0, to: 7}]}}");
  folder.write("start.tcl",
               "gtkwave::nop; puts \"start [gtkwave::getWindowStartTime]\"; gtkwave::/File/Quit");
  succeed("flitwave explain s.yaml --packet 1 --waves w.vcd --json e.json");
  EXPECT_EQ(ReadBack(folder, "w.vcd").first(), 0);
  const std::string out = succeed("HOME=$PWD timeout 100 xvfb-run -a gtkwave -S start.tcl w.vcd w.gtkw");
  const Cycle start = std::stoll(out.substr(out.find("start ") + 6)) / 1000;
  const Cycle injected = folder.json("e.json")["injected"];
  EXPECT_THAT(injected - start, AllOf(testing::Ge(2), testing::Le(5)));
}

TEST_F(Waves, TakeACoarserUnitWhenPicosecondsWouldPass63Bits) {
  constexpr Cycle kLate = 10'000'000'000;  // 10^19 ps
  constexpr Cycle kPeriod = 100'000'000;   // 1 ms in units of 10 ps
  folder.write("s.yaml",
               fmt::format("{{clock: 1ms, topology: {{kind: mesh, shape: [2]}}, traffic: {{packets: "
                           "[{{from: 0, to: 1}}, {{from: 0, to: 1, at: {}}}]}}}}",
                           kLate));
  succeed("flitwave run s.yaml --waves w.vcd; flitwave run s.yaml --waves w.fst");
  EXPECT_THAT(folder.read("w.vcd"), HasSubstr("$timescale 10ps"));
  const std::string explained = succeed("flitwave explain s.yaml --packet 1 --waves e.fst --json e.json");
  const Json hop = folder.json("e.json")["hops"][0];
  const Cycle arrival = hop["arrival"];
  EXPECT_THAT(explained, HasSubstr(fmt::format(" {} {}\n", arrival, hop["departure"].get<Cycle>())));
  for (const char* file : {"w.vcd", "w.fst", "e.fst"})
    EXPECT_EQ(ReadBack(folder, file, kPeriod).at("router_0.port_0.in_packet", arrival), 1) << file;
  EXPECT_EQ(ReadBack(folder, "w.fst", kPeriod).at("router_0.port_0.in_packet", arrival - kLate), 0);

  succeed("flitwave explain s.yaml --packet 0 --waves early.vcd");
  EXPECT_THAT(folder.read("early.vcd"), HasSubstr("$timescale 1ps"));
}

}  // namespace
}  // namespace flitwave::waves_test
