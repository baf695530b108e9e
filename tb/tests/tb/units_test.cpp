// Real units, in and out.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::units_test {
namespace {

using testing::HasSubstr;

const std::string kLine = "topology: {kind: mesh, shape: [2]}\n";

TEST(Units, TellBitsFromBytes) {
  for (const auto& [rate, gbps] : {std::pair{"400Gbps", 400},
                                   {"400 Gb/s", 400},
                                   {"400gbps", 400},
                                   {"400Gbit/s", 400},
                                   {"0.4Tbps", 400},
                                   {"4e5Mbps", 400},
                                   {"400GB/s", 3200},
                                   {"50 Gbyte/s", 400}}) {
    const Scenario scenario =
        parse_scenario(kLine, "s.yaml", Settings{fmt::format("topology.link_rate={}", rate)});
    EXPECT_EQ(scenario.scale.line_gbps, gbps) << rate;
    EXPECT_EQ(scenario.scale.clock_picoseconds, 16 * 8 * 1000 / gbps) << rate;
  }
  for (const char* rate : {"400gb/s", "400GBps", "400GBPS", "400GB/S"})
    EXPECT_THAT(refusal(kLine, {fmt::format("topology.link_rate={}", rate)}),
                HasSubstr("could be bits or bytes"))
        << rate;
}

TEST(Units, TellThousandsFromPowersOfTwoAndRoundUpToFlits) {
  const auto flits = [](const std::string& size, unsigned flit_bytes) {
    return parse_scenario(
               kLine, "s.yaml",
               Settings{"traffic.packet_bytes=" + size, fmt::format("router.flit_bytes={}", flit_bytes)})
        .traffic.longest_packet();
  };
  for (const auto& [size, bytes] : {std::pair{"4KB", 4000},
                                    {"4kB", 4000},
                                    {"4 KiB", 4096},
                                    {"4096", 4096},
                                    {"1.5KiB", 1536},
                                    {"0.001MB", 1000},
                                    {"64B", 64},
                                    {"9 bytes", 9}}) {
    EXPECT_EQ(flits(size, 1), bytes) << size;
    EXPECT_EQ(flits(size, 100), (bytes + 99) / 100) << size;
  }
}

TEST(Units, AreRefusedWithThePlaceAndTheValueNeeded) {
  expect_refused(kLine, {{"traffic: {packet_bytes: ^4kb}", "could be bits or bytes"},
                         {"traffic: {packet_bytes: ^4K}", "4KB (4,000 bytes) or 4KiB (4,096)"},
                         {"traffic: {packet_bytes: ^0.5B}", "whole number of bytes"},
                         {"traffic: {packet_bytes: ^2MiB}", "to 1,048,560"},
                         {"traffic: {packet_bytes: 64, ^packet_flits: 4}", "given by packet_bytes"},
                         {"traffic: {load: ^200Gbps}",
                          "which is 128 Gb/s; it needs a clock of 640ps or router.flit_bytes: 25"},
                         {"traffic: {load: ^200}", "or a rate such as 400Gbps"},
                         {"traffic: {load: ^5ns}", "a rate such as"},
                         {"traffic: {load: ^-1Gbps}", "at least 0"},
                         {"traffic: {load: ^-1e308Tbps}", "at least 0"},
                         {"run: {measure: ^5Gbps}", "a time in ps, ns, us or ms"},
                         {"run: {measure: ^0us}", "must be from 1"},
                         {"units: ^ns", "cycles, real"}});
  expect_refused(
      "",
      {{"topology: {kind: mesh, shape: [2, 2], link_rate: ^400G}", "400Gbps, 400Gb/s or 50GB/s"},
       {"topology: {kind: mesh, shape: [2, 2], link_rate: ^[1, 1, 1]}", "a list of 2"},
       {"topology: {kind: mesh, shape: [2, 2], link_rate: ^0Gbps}", "a rate of at least"},
       {"topology: {kind: mesh, shape: [2], link_rate: ^1bps}", "the clock must be"},
       {"topology: {kind: mesh, shape: [2], link_rate: 100Gbps}\ntraffic: {load: ^140Gbps}",
        "the fastest link's 100 Gb/s"},
       {"topology: {kind: mesh, shape: [3], terminal_rate: 1Gbps, links: [{between: [0, 1], rate: ^4Gbps}]}",
        "give topology.link_rate"},
       {"topology: {kind: mesh, shape: [2, 2], link_rate: [400Gbps, ^1Mbps]}", "at least 0.04 Gb/s"},
       {"clock: 1ns\ntopology: {kind: mesh, shape: [2], link_rate: ^400Gbps}",
        "a clock of 320ps or router.flit_bytes: 50"},
       {"topology: {kind: mesh, shape: [3], links: [{between: [0, 1], rate: ^1Gbps}]}",
        "give topology.link_rate"},
       {"topology: {kind: mesh, shape: [3], links: [{between: ^[0, 2], rate: 0.5}]}", "0 and 2"},
       {"topology: {kind: mesh, shape: [3], links: [{between: [0, 1], rate: 1}, {between: [1, 0], rate: "
        "^1}]}",
        "twice"},
       {"router: {switching: deflection}\ntopology: {kind: mesh, shape: [3], link_rate: ^0.5}",
        "deflection"}});
}

const std::string kReal =
    "{topology: {kind: mesh, shape: [2, 2], link_rate: [300Gbps, 100Gbps], link_delay: 10m}, router: "
    "{flit_bytes: 100B},"
    " traffic: {flows: [{name: a, load: 30Gbps, packet_bytes: 1KB, reply: {flits: 150B, delay: 80ns}}]}, "
    "run: {warmup: 8us, measure: 80us}}";

TEST(Units, GoInAndComeOutByOneClockAndRunAgainFromTheResults) {
  const Json results = simulate(kReal);
  const double clock_ns = 800.0 / 300;
  EXPECT_EQ(results["window"].dump(), R"({"from":3000,"to":33000})");
  EXPECT_EQ(results["scenario"]["traffic"]["flows"][0]["load"], 0.1);
  EXPECT_EQ(results["scenario"]["traffic"]["flows"][0]["reply"].dump(),
            R"({"flits":2,"outstanding":4,"delay":30})");
  for (const std::string part : {"", "flows.a."}) {
    for (const std::string key : {"mean", "p50", "p99", "p999", "max"})
      EXPECT_NEAR(figure(results, fmt::format("{}physical.latency_ns.{}", part, key)),
                  clock_ns * figure(results, fmt::format("{}latency.{}", part, key)), 1e-6);
    EXPECT_NEAR(figure(results, part + "physical.throughput_gbps.accepted"),
                300 * figure(results, part + "throughput.accepted"), 1e-6);
  }
  EXPECT_EQ(simulate(json_text(results["scenario"])), results);
  EXPECT_EQ(
      simulate(kReal, {"traffic={packets: [{at: 8ns, from: 0, to: 0, flits: 1}]}"})["physical"]["makespan_ns"]
          .dump(),
      "26.6666666667");
}

TEST(Units, OfTheSummaryFollowThoseOfTheScenario) {
  const Folder folder;
  folder.write("real.yaml", kReal);
  folder.write("plain.yaml",
               "{topology: {kind: mesh, shape: [2], link_delay: 5ns}, run: {warmup: 10, measure: 999}}");
  EXPECT_THAT(folder.run("flitwave run real.yaml").out,
              testing::AllOf(HasSubstr(" ns; min"), HasSubstr("in Gb/s per terminal")));
  EXPECT_THAT(folder.run("flitwave analyze real.yaml").out, HasSubstr(" Gb/s"));
  for (const char* arguments : {"plain.yaml", "real.yaml --set units=cycles"})
    EXPECT_THAT(folder.run(fmt::format("flitwave run {}", arguments)).out, testing::Not(HasSubstr("Gb/s")));
}

TEST(Units, OfASweepOverTheClockAreReal) {
  const Folder folder;
  folder.write(
      "s.yaml",
      "{topology: {kind: mesh, shape: [2], link_delay: 100ns}, traffic: {packets: [{from: 0, to: 1}]}}");
  const ProgramRun sweep = folder.run("flitwave sweep s.yaml --out out --vary clock=1GHz,2GHz");
  // Beside the cable the packet takes 14 cycles, so the faster clock wins, though it takes more cycles.
  EXPECT_THAT(sweep.out, testing::ContainsRegex(
                             "latency_ns.mean.*1GHz +ok +[0-9.]+ +114.0 .*2GHz +ok +[0-9.]+ +107.0 "));
  EXPECT_THAT(folder.read("out/report.html"),
              testing::AllOf(HasSubstr("Mean latency (ns)"), HasSubstr(">107<"),
                             testing::Not(HasSubstr("(cycles)"))));
}

TEST(Units, OfASaturationSearchAreHundredthsOfTheTerminalsLink) {
  const Folder folder;
  folder.write(
      "s.yaml",
      "{topology: {kind: mesh, shape: [2], terminal_rate: 100Gbps, link_rate: 25Gbps}, traffic: {pattern: "
      "neighbour, packet_flits: 1}, router: {flit_bytes: 256}, run: {warmup: 20us, measure: 800us}}");
  ASSERT_EQ(folder.run("flitwave sweep s.yaml --out out --saturation --vary clock=100MHz,500MHz").exit_code,
            0);
  for (const Json& point : folder.json("out/sweep.json").value("points", Json()))
    EXPECT_NEAR(point["physical.saturation_gbps"].get<double>(), 23, 2.01);  // just short of the link's 25
  EXPECT_THAT(folder.run("flitwave sweep s.yaml --out out --vary traffic.load=5Gbps,8Gbps").out,
              HasSubstr("\n8Gbps "));
  EXPECT_EQ(resolved(kLine + std::string("traffic: {collective: dispersal, message_bytes: 1KiB}"))["units"],
            "real");
}

}  // namespace
}  // namespace flitwave::units_test
