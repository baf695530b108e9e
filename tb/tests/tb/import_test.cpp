#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/import/booksim_import.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "support/program.hpp"
#include "support/simulate.hpp"

namespace flitwave::import_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;

const std::string kMesh = "topology = mesh; k = 4; routing_function = dor;\n";
const std::string kFlatfly =
    "topology = flatfly; k = 4; c = 4; x = 4; y = 4; xr = 2; yr = 2; routing_function = ran_min;\n";

std::string yaml_of(const std::string& config) { return import_booksim(config, "a.cfg").yaml; }
Scenario scenario_of(const std::string& config) { return parse_scenario(yaml_of(config), "a.yaml"); }
std::vector<std::string> notes_on(const std::string& config) { return import_booksim(config, "a.cfg").notes; }

TEST(Import, AppliesBookSimsDefaultsAndUnits) {
  const Scenario torus =
      scenario_of("routing_function = dim_order; packet_size = 20; injection_rate = 0.005;");
  EXPECT_EQ(torus.topology().description(), "8x8 torus");
  EXPECT_EQ(torus.resolved["topology"]["link_delay"], 2);
  EXPECT_EQ(torus.resolved["router"]["vcs"], 16);
  EXPECT_EQ(torus.resolved["router"]["switch_allocator"], "islip");
  EXPECT_EQ(torus.resolved["routing"]["order"], "low_first");
  EXPECT_EQ(torus.traffic.flows[0].load, 20 * 0.005);
  EXPECT_EQ(torus.resolved["run"]["warmup"], 3 * 1000);
  EXPECT_EQ(torus.resolved["run"]["measure"], (10 - 3) * 1000);

  const Flow mixed =
      scenario_of(kMesh +
                  "packet_size = {{1, 9}}; packet_size_rate = {{3,1}}; injection_process = on_off;"
                  "burst_alpha = -1; burst_beta = 0.1; burst_r1 = 0.3;")
          .traffic.flows[0];
  EXPECT_DOUBLE_EQ(mixed.load, 0.1 * (3 * 1 + 9) / 4);
  EXPECT_DOUBLE_EQ(mixed.packet_chance(), 0.3);
  EXPECT_EQ(mixed.burst->on_cycles, 10);

  const RouterParams router =
      scenario_of(kMesh +
                  "num_vcs = 4; buffer_policy = shared; buf_size = 20; private_buf_size = 2;"
                  "alloc_iters = 7; vc_allocator = islip(3); sw_allocator = wavefront;")
          .fabric.router;
  EXPECT_EQ(router.buffer_flits, 2);
  EXPECT_EQ(router.shared_flits, 20 - 4 * 2);
  EXPECT_EQ(router.allocator_iterations, 3);
}

TEST(Import, GivesAFlatflyItsFloorplansDelaysAndTerminalNumbers) {
  const Scenario scenario = scenario_of(kFlatfly + "traffic = neighbor;");
  scenario.topology().for_each_link([](Address from, const Wire& wire) {
    const int a = static_cast<int>(from.router);
    const int b = static_cast<int>(wire.to.router);
    EXPECT_EQ(wire.delay, 2 * (std::abs(a % 4 - b % 4) + std::abs(a / 4 - b / 4)));
  });
  // One step along each side of the 8x8 grid of terminals: within router 0, then diagonally into router 5.
  EXPECT_EQ(scenario.traffic.flows[0].pattern->chance(0, 3), 1);
  EXPECT_EQ(scenario.traffic.flows[0].pattern->chance(3, 5 * 4), 1);
  EXPECT_TRUE(scenario_of(kFlatfly + "use_noc_latency = 0;").resolved["topology"]["links"].empty());
}

TEST(Import, LaysAFlatflyOutInRowsOfXWhateverItsShape) {
  const std::string flatfly = "topology = flatfly; k = 4; routing_function = ran_min;";
  scenario_of(flatfly).topology().for_each_link([](Address from, const Wire& wire) {
    const int a = static_cast<int>(from.router);
    const int b = static_cast<int>(wire.to.router);
    EXPECT_EQ(wire.delay, std::abs(a % 8 - b % 8) + std::abs(a / 8 - b / 8));
  });
  // In one column the terminals keep their numbers, but neighbor still sees a 4x4 grid of them.
  const Scenario column = scenario_of(kFlatfly + "k = 2; x = 1; y = 1; traffic = neighbor;");
  EXPECT_EQ(column.traffic.flows[0].pattern->chance(0, 1 + 4), 1);
  EXPECT_THAT([] { yaml_of(kFlatfly + "x = 3; y = 3;"); },
              ThrowsMessage<InputError>(HasSubstr("fill rows of x")));
}

TEST(Import, ReadsAPatternsArgumentsAsBookSimDoes) {
  // Each has the shares of terminal 0's packets that go to terminals 3 and 12, and whether it may surprise.
  for (const auto& [pattern, to_3, to_12, noted] : std::vector<std::tuple<std::string, double, double, bool>>{
           {"hotspot(3)", 1, 0, false},
           {"hotspot({3,12})", 1, 0, true},
           {"hotspot(3,12)", 1, 0, true},
           {"hotspot({3,12},{1,3})", 1, 0, true},
           {"hotspot({{3,12}})", 0.5, 0.5, false},
           {"hotspot({{3,12},{1,3}})", 0.25, 0.75, false},
           {"{hotspot({ {12, 3, 5}, {6000, 1000} })}", 0.125, 0.75, false},
           {"{hotspot(12),uniform}", 0, 1, true},
           {"tornado({4,2})", 0, 0, false}}) {
    const std::string config = fmt::format("{}traffic = {};", kMesh, pattern);
    const Flow flow = scenario_of(config).traffic.flows[0];
    EXPECT_EQ(flow.pattern->chance(0, 3), to_3) << pattern;
    EXPECT_EQ(flow.pattern->chance(0, 12), to_12) << pattern;
    EXPECT_EQ(!notes_on(config).empty(), noted) << pattern;
  }
  const Scenario ring = scenario_of(kMesh + "traffic = tornado({16,1});");
  EXPECT_EQ(ring.traffic.flows[0].pattern->chance(10, (10 + 16 / 2 - 1) % 16), 1);
}

TEST(Import, TakesOnOffChancesFromArgumentsBeforeSettings) {
  for (const auto& [process, on, off] :
       std::vector<std::tuple<std::string, double, double>>{{"on_off", 1 / 0.25, 1 / 0.5},
                                                            {"on_off(0.1)", 1 / 0.25, 1 / 0.1},
                                                            {"on_off({0.02,0.05})", 1 / 0.05, 1 / 0.02},
                                                            {"on_off({0.02,-1,0.3})", 25, 1 / 0.02},
                                                            {"on_off({-1,0.1,0.5,1})", 1 / 0.1, 40}}) {
    const Flow flow = scenario_of(fmt::format("{}burst_beta = 0.25; injection_process = {};", kMesh, process))
                          .traffic.flows[0];
    EXPECT_DOUBLE_EQ(flow.burst->on_cycles, on) << process;
    EXPECT_DOUBLE_EQ(flow.burst->off_cycles, off) << process;
    EXPECT_EQ(flow.load, 0.1);
  }
  EXPECT_EQ(yaml_of(kMesh + "injection_process = on_off({0.1,0});"), yaml_of(kMesh));
  EXPECT_THAT([] { yaml_of(kMesh + "injection_process = on_off({0.01,0.19});"); },
              ThrowsMessage<InputError>(HasSubstr("a packet while on comes to 2")));
}

TEST(Import, GivesEachClassAFlowWithItsOwnSettings) {
  const std::string config =
      kMesh +
      "classes = 3; packet_size = {8,{1,3}}; injection_rate = {0.01,0.02,0.03};"
      "traffic = {uniform,hotspot(3),background({{0,1,2,3}})}; class_priority = {0,5};";
  const Scenario scenario = scenario_of(config + "priority = class;");
  const std::vector<Flow>& flows = scenario.traffic.flows;
  EXPECT_THAT(flows,
              ElementsAre(Field(&Flow::load, 0.08), Field(&Flow::load, 0.04), Field(&Flow::load, 0.06)));
  EXPECT_EQ(flows[1].pattern->chance(0, 3), 1);
  EXPECT_EQ(flows[2].pattern->chance(0, 3), 0);
  EXPECT_DOUBLE_EQ(flows[2].pattern->chance(0, 4), 1.0 / 12);
  EXPECT_EQ(scenario.fabric.router.classes[flows[2].traffic_class].priority, 5);
  EXPECT_THAT(scenario.fabric.router.vcs_of_sets(), ElementsAre(0xffff, 0xffff, 0xffff));
  EXPECT_FALSE(scenario_of(config).fabric.router.ranks_packets());
  EXPECT_THAT(scenario_of(config + "priority = age; sw_allocator = wavefront; vc_allocator = wavefront;")
                  .fabric.router.classes,
              IsEmpty());
}

TEST(Import, GivesReadsAndWritesTheirRatesAndVcs) {
  const std::string config =
      kMesh + "use_read_write = 1; read_reply_size = 4; write_request_size = 5; write_fraction = 0.25;";
  const Scenario scenario = scenario_of(config + "injection_rate_uses_flits = 1;");
  const double requests = 0.1 / 5;  // half of 1 + 4 + 5 + 1, rounded down
  EXPECT_DOUBLE_EQ(scenario.traffic.flows[0].load, 0.75 * requests * 1);
  EXPECT_DOUBLE_EQ(scenario.traffic.flows[1].load, 0.25 * requests * 5);
  EXPECT_EQ(scenario.traffic.flows[0].reply->flits, 4);
  EXPECT_THAT(scenario.fabric.router.vcs_of_sets(),
              ElementsAre(bit_range(0, 6), bit_range(8, 14), bit_range(2, 8), bit_range(10, 16)));
  EXPECT_TRUE(scenario_of(config + "topology = torus;").fabric.router.allow_deadlock);

  std::string halves = config + "read_reply_size = 1; num_vcs = 5;";
  for (const char* packet : {"read_request", "read_reply", "write_request", "write_reply"})
    halves += fmt::format("{0}_begin_vc = -1; {0}_end_vc = -1;", packet);
  const Scenario one_flow = scenario_of(halves);
  EXPECT_THAT(one_flow.traffic.flows, ElementsAre(Field(&Flow::load, 0.2)));
  EXPECT_THAT(one_flow.fabric.router.vcs_of_sets(), ElementsAre(0b00011, 0b11100));
}

TEST(Import, MeasuresThePeriodsThatBookSimDoes) {
  EXPECT_THAT(yaml_of(kMesh + "warmup_periods = 0;"),
              AllOf(Not(HasSubstr("warmup")), HasSubstr("measure: 8000")));
  EXPECT_THAT(
      yaml_of(kMesh + "warmup_periods = 9; max_samples = 4;"),
      AllOf(HasSubstr("warmup: 2000"), HasSubstr("measure: 2000"), HasSubstr("ends with its warm-up")));
}

TEST(Import, NotesWhatMaySurprise) {
  EXPECT_THAT(notes_on(kMesh), IsEmpty());
  for (const auto& [settings, words] : {std::pair{"routing_delay = 2;", "route stage"},
                                        {"seed = time;", "default seed"},
                                        {"packet_size = {1,8};", "uses only the first"},
                                        {"topology = torus; num_vcs = 3;", "the odd one"},
                                        {"routing_function = valiant; num_vcs = 5;", "the odd one"}}) {
    EXPECT_THAT(notes_on(kMesh + settings), ElementsAre(HasSubstr(words)));
  }
  const std::string list_then_number = kMesh + "injection_rate = {0.02};\ninjection_rate = 0.3;";
  EXPECT_EQ(scenario_of(list_then_number).traffic.flows[0].load, 0.02);
  EXPECT_THAT(notes_on(list_then_number), ElementsAre(HasSubstr("in spite of the 0.3 on line 3")));
}

TEST(Import, NamesTheCauseOfTextThatBookSimCannotParse) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"# a mesh\nn = 2;", "a.cfg:2:1: '#' does not start a comment"},
           {"n = 2; # n = 3;", "a.cfg:2:8: '#' does not start a comment"},
           {"/* a mesh */", "a.cfg:2:1: '/*' does not start a comment"},
           {"traffic = \"uniform\";", "a.cfg:2:11: BookSim's values have no quotes"},
           {"n =\u00a02;", "non-breaking space"},
           {std::string("n\0 \0", 4), "not UTF-8 text"}}) {
    EXPECT_THAT([config = kMesh + text] { yaml_of(config); }, ThrowsMessage<InputError>(HasSubstr(words)));
  }
  EXPECT_EQ(yaml_of(kMesh + "// run #1, 5% /*"), yaml_of(kMesh));
  EXPECT_THAT([] { yaml_of(kMesh + "limit = 64;"); },
              ThrowsMessage<InputError>(testing::EndsWith("has no setting 'limit'")));
}

TEST(Import, RefusesByNameWhatWouldChangeTheResult) {
  for (const std::string setting : {"output_speedup = 2",
                                    "internal_speedup = 0.5",
                                    "internal_speedup = 6",
                                    "classes = 0",
                                    "subnets = 2",
                                    "use_read_write = 1; classes = 2",
                                    "write_fraction = 2; use_read_write = 1",
                                    "read_reply_end_vc = 16; use_read_write = 1",
                                    "read_reply_subnet = 1; use_read_write = 1",
                                    "injection_process = on_off; use_read_write = 1",
                                    "class_priority = {0,-1}; classes = 2; priority = class",
                                    "router = event",
                                    "noq = 1",
                                    "link_failures = 1",
                                    "vc_busy_when_full = 1",
                                    "output_buffer_size = 0",
                                    "priority = hop_count",
                                    "priority = age; classes = 2",
                                    "sim_type = batch",
                                    "traffic = taper64",
                                    "traffic = randperm",
                                    "routing_function = planar_adapt",
                                    "topology = qtree",
                                    "traffic = bad_dragon",
                                    "traffic = background",
                                    "routing_function = anca; topology = fattree",
                                    "num_vcs = 4; routing_function = ugal; topology = dragonflynew; n = 1",
                                    "num_vcs = 1; routing_function = min_adapt",
                                    "use_read_write = 1; routing_function = min_adapt",
                                    "num_vcs = 1; routing_function = xy_yx",
                                    "n = 2; topology = dragonflynew",
                                    "c = 1; topology = cmesh",
                                    "k = 5; topology = cmesh; c = 4; xr = 2; yr = 2",
                                    "network_file = missing; topology = anynet; routing_function = min",
                                    "sw_allocator = pim",
                                    "sw_allocator = islip(2)",
                                    "buffer_policy = limited",
                                    "injection_rate = 1.5",
                                    "include_queuing = 0",
                                    "num_vcs = 65",
                                    "seed = now",
                                    "traffic = hotspot",
                                    "traffic = hotspot(-1)",
                                    "traffic = hotspot({{1,16}})",
                                    "traffic = hotspot({{1,2},{1,0}})",
                                    "traffic = tornado({3,2})",
                                    "injection_process = on_off({0.1,0.1,0.1})",
                                    "injection_process = on_off({0.1,x})",
                                    "injection_process = on_off({2,0.1})",
                                    "injection_process = on_off({0.1",
                                    "k = 4.5",
                                    "injection_process = poisson"}) {
    EXPECT_THAT(
        [&] { yaml_of(kMesh + setting + ";"); },
        ThrowsMessage<InputError>(HasSubstr("a.cfg:2:1: " + setting.substr(0, setting.find(' ')) + " = ")))
        << setting;
  }
  EXPECT_THAT([] { yaml_of("k = 4;"); },
              ThrowsMessage<InputError>(HasSubstr("routing_function = none, by BookSim's default")));
  EXPECT_THAT([] { yaml_of(kMesh + "  num_vc = 2;"); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("a.cfg:2:3"), HasSubstr("'num_vcs'"))));
  for (const char* broken : {"n = 2\nc = 1;", "n = 2", "n = 2 3;", "n;", "n = ;"}) {
    EXPECT_THAT([&] { yaml_of(kMesh + broken); },
                ThrowsMessage<InputError>(HasSubstr("a.cfg:2:1: expected 'name = value;'")))
        << broken;
  }
}

TEST(Import, IgnoresLayoutAndSettingsThatHaveNoEffect) {
  EXPECT_EQ(
      yaml_of(
          "\xef\xbb\xbf// A mesh; k = 9;\r\n\r\nTopology\t=\tMESH ;\r\nk = 8; k=4;; // last "
          "wins\r\nrouting_function =\r\n dor;\r\n"
          "output_speedup = 1; internal_speedup = 1; arb_type = matrix; read_reply_size = 5; sim_count = 3;"),
      yaml_of(kMesh));
  EXPECT_EQ(yaml_of(kMesh + "output_buffer_size = 1; c = 4; injection_process = bernoulli(1);"),
            yaml_of(kMesh));
}

// BookSim's mean latency on the same settings, over five seeds of 3,000 warm-up and 12,000 measured cycles.
TEST(Import, GivesBookSimsLatency) {
  const std::string lookahead = "num_vcs = 8; credit_delay = 2; routing_delay = 0;";
  for (const auto& [config, latency] :
       {std::pair<std::string, double>{
            kMesh + lookahead +
                "k = 8; wait_for_tail_credit = 1; input_speedup = 2; traffic = transpose;"
                "packet_size = 20; injection_rate = 0.005;",
            65.8},
        {"routing_function = dim_order; num_vcs = 2; injection_rate = 0.15;", 33.6},
        {kFlatfly + lookahead + "vc_buf_size = 4;", 15.6}}) {
    double mean = 0;
    for (int seed = 1; seed <= 5; ++seed)
      mean += figure(simulate(yaml_of(config),
                              {fmt::format("run={{seed: {}, warmup: 1000, measure: 5000}}", seed)}),
                     "latency.mean") /
              5;
    EXPECT_NEAR(mean, latency, 0.05 * latency) << config;
  }
}

// BookSim's mean latency on the same fabric and traffic, over seeds 1 to 3 of at least 30,000 cycles.
TEST(Import, GivesBookSimsLatencyOnEachFormOfSetting) {
  const std::string flatfly = "topology = flatfly; routing_function = ran_min; injection_rate = 0.05;";
  for (const auto& [settings, latency] : std::vector<std::pair<std::string, double>>{
           {"traffic = hotspot({0,15}); injection_rate = 0.009; sample_period = 30000;", 29.33},
           {"traffic = hotspot({{0,15},{1,3}}); injection_rate = 0.013; sample_period = 30000;", 29.19},
           {"injection_process = on_off({0.02,0.06}); injection_rate = 0.04;", 25.5},
           {flatfly, 21.05},
           {flatfly + "use_noc_latency = 0;", 18.8},
           {"topology = torus; routing_function = dim_order; num_vcs = 3; injection_rate = 0.06;", 23.86},
           {"seed = time; warmup_periods = 0; injection_rate = 0.04;", 23.79}}) {
    const std::string config = fmt::format(
        "{}num_vcs = 4; packet_size = 4; warmup_periods = 1; sample_period = 3000; max_samples = 4;{}", kMesh,
        settings);
    EXPECT_NEAR(figure(simulate(yaml_of(config)), "latency.mean"), latency, 0.05 * latency) << settings;
  }
}

TEST(Import, TheBenchmarksTwinsAreTheSameRun) {
  const Folder folder;
  const std::string twin = source_path("scenarios/bench/mesh16").string();
  const ProgramRun imported = folder.run(fmt::format("flitwave import '{}.cfg'", twin));
  ASSERT_EQ(imported.exit_code, 0) << imported.err;
  Json expected = load_scenario(twin + ".yaml").resolved;
  expected.erase("expect");
  EXPECT_EQ(parse_scenario(imported.out, "a.yaml").resolved, expected);
  EXPECT_EQ(folder.run("flitwave import missing.cfg").exit_code, 2);
}

}  // namespace
}  // namespace flitwave::import_test
