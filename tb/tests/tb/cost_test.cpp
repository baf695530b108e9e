#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/cost/gate_simulator.hpp"
#include "flitwave/tb/rtl/tools.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::cost_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kCells = R"lib(/* Made up. */ library (toy) {
  time_unit : "1ps"; capacitive_load_unit (1, ff); leakage_power_unit : "1uW"; nom_voltage : 2;
  default_cell_leakage_power : 1; default_input_pin_cap : 10;
  power_lut_template (plane) { variable_1 : input_transition_time; variable_2 : total_output_net_capacitance;
    index_1 ("0, 100"); index_2 ("1, 2"); }
  cell (BUF) { area : 2; pin (A) { direction : input; } pin (Y) { direction : output; function : "A"; } }
  cell (INV) { area : 1; leakage_power () { when : "A"; value : 2; } leakage_power () { when : "!A"; value : 4; }
    pin (A) { direction : input; capacitance : 5; }
    pin (Y) { direction : output; function : "A'";
      internal_power () { related_pin : "A";
        rise_power (plane) { index_2 ("0, 40"); values ("0, 40", \
                                                        "200, 240"); }
        fall_power (scalar) { values ("10"); } } } }
  cell (ODD) { area : 4; pin (A) { direction : input; } pin (B) { direction : input; } pin (C) { direction : input; }
    pin (Y) { direction : output; function : "A B^C + !(A|B)*C'"; } }
  cell (OR) { area : 3; pin (A) { direction : input; } pin (B) { direction : input; }
    pin (Y) { direction : output; function : "A+B"; } }
  cell (FF) { area : 8; ff (IQ, IQN) { next_state : "D"; clocked_on : "CK"; }
    pin (D) { direction : input; } pin (CK) { direction : input; } pin (QN) { direction : output; function : "IQN"; } }
})lib";

const Synthesis kToy{.blif =
                         ".gate ODD A=a B=n C=c Y=y\n.cname u_one.x\n.gate INV A=b Y=n\n.cname u_one.y\n"
                         ".gate FF D=y CK=clk QN=q\n.cname g[1].u_two.z\n.conn q out\n",
                     .slew_ns = 0.025};

const std::string kTiny =
    "topology: {kind: hypercube, dimensions: 1}\nrouter: {vcs: 2, buffer_flits: 5, flit_bytes: 2}\n"
    "traffic: {load: 0.2, pattern: bit_complement}\nrun: {warmup: 100, measure: 3000}\n";

TEST(Netlist, AddsUpItsCellsInTheLibrarysUnits) {
  const Folder folder;
  const Liberty liberty(folder.write("toy.lib", kCells));
  const Netlist netlist(kToy, liberty);
  EXPECT_THAT(netlist.area_by_block, testing::ElementsAre(std::pair{"one", 5}, std::pair{"two", 8}));
  EXPECT_NEAR(netlist.leakage_mw, (1 + 3 + 1) * 1e-3, 1e-12);
  // The inverter drives 10 fF at 2 V. A rise costs it 2 fJ per ps of slew and 1 per fF, and a fall 10 fJ.
  EXPECT_NEAR(netlist.toggle_pj[netlist.nets.at("n")], (10 * 2 * 2 / 2.0 + (2 * 25 + 10 + 10) / 2.0) * 1e-3,
              1e-12);
}

TEST(GateSimulator, FollowsEachCellsFunction) {
  const Folder folder;
  const Liberty liberty(folder.write("toy.lib", kCells));
  const Netlist netlist(kToy, liberty);
  GateSimulator gates(netlist);
  const std::uint64_t a = 0xf0;
  const std::uint64_t b = 0xcc;
  const std::uint64_t c = 0xaa;
  for (const auto& [name, value] : {std::pair{"a", a}, {"b", b}, {"c", c}})
    gates.set(netlist.nets.at(name), value);
  gates.settle();
  EXPECT_EQ(gates.get(netlist.nets.at("out")), ~0ULL);
  gates.clock();
  EXPECT_EQ(gates.get(netlist.nets.at("out")), ~((a & (~b ^ c)) | (~(a | ~b) & ~c)));
  EXPECT_THROW(GateSimulator(Netlist({.blif = ".gate INV A=n Y=n\n"}, liberty)), InputError);
}

TEST(Cost, AddsUpAndFollowsTheScenariosActivity) {
  const Folder folder;
  folder.write("s.yaml", kTiny);
  const ProgramRun run = folder.run(
      "flitwave cost s.yaml --json light.json && flitwave cost s.yaml --set traffic.load=0.6 --json "
      "heavy.json");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("placement, wires"));
  const Json light = folder.json("light.json");
  const Json heavy = folder.json("heavy.json");
  double sum = 0;
  for (const auto& [block, area] : light["area_um2"].items())
    sum += block == "total" ? 0 : area.get<double>();
  EXPECT_EQ(sum, light["area_um2"]["total"]);
  // Each stored bit needs a flip-flop of 96 um2, and a multiplexer of 48 to hold it. Reading and control add
  // less.
  const double storage = 2 * 2 * 5 * 18 * (96 + 48);  // ports, VCs, flits and bits
  EXPECT_THAT(figure(light, "area_um2.input_buffers"), AllOf(testing::Gt(storage), testing::Lt(2 * storage)));

  // The clock costs the same in every cycle, and moving a flit costs about the same at any load.
  const auto clock_pj = [](const Json& cost) {
    return figure(cost, "clock_pj_per_flit") * figure(cost, "sample.flit_hops") /
           figure(cost, "sample.cycles");
  };
  const auto logic_pj = [](const Json& cost) {
    return figure(cost, "energy_pj_per_flit") - figure(cost, "clock_pj_per_flit");
  };
  EXPECT_NEAR(clock_pj(heavy) / clock_pj(light), 1, 1e-9);
  EXPECT_NEAR(logic_pj(heavy) / logic_pj(light), 1, 0.25);
  EXPECT_NEAR(figure(light, "clock_pj_per_flit") / figure(heavy, "clock_pj_per_flit"), 3, 0.4);
}

TEST(Cost, FindsNoLatchOrLoopInTheRichestRouterAndItsNetlistMatchesTheModel) {
  const Folder folder;
  folder.write("s.yaml",
               "{topology: {kind: hyperx, shape: [3]}, routing: {algorithm: ugal, candidates: both, "
               "candidate_count: 1, bias: 0}, "
               "router: {vcs: 2, buffer_flits: 2, flit_bytes: 1, pipeline: {route: 0}, speculative: true, "
               "arbiter: matrix, "
               "vc_allocator: separable_output_first, switch_allocator: wavefront}, traffic: {load: 1}}");
  const ProgramRun run = folder.run("flitwave cost s.yaml");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("congestion_meter"));
}

TEST(Cost, GivesAnErrorAndNeverAFigure) {
  const Folder folder;
  folder.write("s.yaml", kTiny);
  const auto failure = [&](const std::string& before, const std::string& options = "") {
    const ProgramRun run =
        folder.run(fmt::format("{} $(which flitwave) cost s.yaml --json c.json {}", before, options));
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_EQ(run.out, "");
    EXPECT_FALSE(folder.names().contains("c.json"));
    return run.err;
  };
  const auto with = [&](const std::string& from, const std::string& to) {
    folder.write("bad.lib", std::string(kCells).replace(kCells.find(from), from.size(), to));
    return failure("", "--liberty bad.lib");
  };
  EXPECT_THAT(with("ff (IQ", "latch (IQ"),
              HasSubstr("bad.lib: synthesis needs a cell that this library lacks: it has no flip-flop"));
  EXPECT_THAT(with("\"A'\"", "\"A\""), HasSubstr("no inverter"));
  EXPECT_THAT(with("\"CK\"", "\"!CK\""), HasSubstr("no flip-flop for a rising edge"));
  EXPECT_THAT(with("A+B", "A^B"), HasSubstr("NOR of two inputs"));
  EXPECT_THAT(with("area : 4;", "area 4;"), HasSubstr("bad.lib:14: expected ':' or '('"));
  EXPECT_THAT(failure("", "--liberty s.yaml"), HasSubstr("s.yaml:1: expected a Liberty file"));
  EXPECT_THAT(failure("PATH=/none"), HasSubstr("install the package yosys"));

  folder.write("mock/yosys", "#!/bin/sh\n[ $1 = -V ] || { echo 'ERROR: no luck'; exit 1; }\n");
  EXPECT_THAT(failure("chmod +x mock/*; PATH=$PWD/mock:$PATH"),
              AllOf(HasSubstr("yosys failed"), HasSubstr("no luck")));
  folder.write("mock/yosys", "#!/bin/sh\n[ $1 = -V ] || touch netlist.v netlist.blif\n");
  EXPECT_THAT(failure("chmod +x mock/*; PATH=$PWD/mock:$PATH"), HasSubstr("sta failed"));
}

TEST(Cost, OfASweepSynthesizesEachRouterOnceAndPlotsTheFrontier) {
  const Folder folder;
  folder.write("s.yaml", kTiny);
  const std::string sweep =
      "XDG_CACHE_HOME=$PWD/cache flitwave sweep s.yaml --out out --cost --set router.flit_bytes=1 ";
  EXPECT_THAT(folder.run(sweep + "--vary router.arbiter=matrix,age").err,
              AllOf(HasSubstr("router.arbiter: the RTL"), Not(HasSubstr("Synthesizing"))));
  // A long list is stored apart from its point, and must be found again to reach this refusal.
  const Json packets(70, Json{{"from", 0}, {"to", 1}});
  EXPECT_THAT(
      folder.run(sweep + "--set router.arbiter=age --set 'traffic={packets: " + packets.dump() + "}'").err,
      HasSubstr("router.arbiter: the RTL"));
  const ProgramRun run = folder.run(sweep +
                                    "--vary router.vcs=1,2 --vary topology.link_delay=1,2 --vary "
                                    "traffic.load=0.1,0.3 2>&1 | grep -c Synthesizing");
  EXPECT_EQ(run.out, "2\n");
  const Json points = folder.json("out/sweep.json")["points"];
  EXPECT_LT(points[0]["cost.area_um2.total"], points[4]["cost.area_um2.total"]);
  EXPECT_GT(points[0]["cost.energy_pj_per_flit"], points[1]["cost.energy_pj_per_flit"]);
  EXPECT_THAT(folder.read("out/results.csv"), HasSubstr("cost.period_ns"));
  EXPECT_THAT(folder.read("out/plots/throughput-area.svg"), HasSubstr("frontier"));
  EXPECT_THAT(folder.read("out/plots/latency-own-clock.svg"), HasSubstr("own clock (ns)"));
}

}  // namespace
}  // namespace flitwave::cost_test
