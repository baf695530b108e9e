#include <fmt/core.h>
#include <gmock/gmock.h>

#include "flitwave/tb/import/booksim_import.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "support/program.hpp"
#include "support/simulate.hpp"

namespace flitwave::import_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kMesh = "topology = mesh; k = 4; routing_function = dor;\n";
const std::string kFlatfly =
    "topology = flatfly; k = 4; c = 4; x = 4; y = 4; xr = 2; yr = 2; routing_function = ran_min;\n";

std::string yaml_of(const std::string& config) { return import_booksim(config, "a.cfg").yaml; }
Scenario scenario_of(const std::string& config) { return parse_scenario(yaml_of(config), "a.yaml"); }

TEST(Import, AppliesBookSimsDefaultsAndUnits) {
  const Scenario torus =
      scenario_of("routing_function = dim_order; packet_size = 20; injection_rate = 0.005;");
  EXPECT_EQ(torus.topology().description(), "8x8 torus");
  EXPECT_EQ(torus.resolved["topology"]["link_delay"], 2);
  EXPECT_EQ(torus.resolved["router"]["vcs"], 16);
  EXPECT_EQ(torus.resolved["router"]["switch_allocator"], "islip");
  EXPECT_EQ(torus.resolved["routing"]["order"], "low_first");
  EXPECT_EQ(torus.traffic.flows[0].load, 20 * 0.005);
  EXPECT_EQ(torus.run.warmup + torus.run.measure, 10 * 1000);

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

TEST(Import, RefusesByNameWhatWouldChangeTheResult) {
  for (const std::string setting : {"output_speedup = 2",
                                    "internal_speedup = 1.5",
                                    "classes = 2",
                                    "subnets = 2",
                                    "use_read_write = 1",
                                    "router = event",
                                    "noq = 1",
                                    "link_failures = 1",
                                    "vc_busy_when_full = 1",
                                    "output_buffer_size = 4",
                                    "priority = class",
                                    "sim_type = batch",
                                    "traffic = taper64",
                                    "traffic = randperm",
                                    "routing_function = min_adapt",
                                    "topology = fattree",
                                    "sw_allocator = pim",
                                    "sw_allocator = islip(2)",
                                    "buffer_policy = limited",
                                    "injection_rate = 1.5",
                                    "include_queuing = 0",
                                    "num_vcs = 65",
                                    "seed = time",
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
  EXPECT_THAT(import_booksim(kMesh + "routing_delay = 2;", "a.cfg").notes,
              testing::ElementsAre(HasSubstr("route stage")));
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

TEST(Import, RefusesAListThatNoScenarioCouldHold) {
  std::string hotspots = "0";
  for (int more = 0; more < 2000; ++more) hotspots += ",1";
  EXPECT_THAT([&] { yaml_of(kMesh + "traffic = hotspot({" + hotspots + "}, 1000);"); },
              ThrowsMessage<InputError>(HasSubstr("a list of 2,001,000 terminals")));
}

}  // namespace
}  // namespace flitwave::import_test
