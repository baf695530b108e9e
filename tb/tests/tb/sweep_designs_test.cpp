// `flitwave sweep` with several design files, and with flows.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/sweep/design_file.hpp"
#include "tb/sweep_fixture.hpp"

namespace flitwave::sweep_test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(DesignNames, AreAsShortAsTellsThemApart) {
  const auto names = [](const std::vector<std::string>& paths) { return design_names(paths); };
  EXPECT_THAT(names({"x/mesh.yaml", "/y/v1.2.yaml"}), ElementsAre("mesh", "v1.2"));
  EXPECT_THAT(names({"./m.yaml", "a/old/m.yaml", "b/old/m.yaml", "a/new/m.yaml"}),
              ElementsAre("m", "a/old/m", "b/old/m", "new/m"));
  EXPECT_THAT(names({"m.yaml", "m.json"}), ElementsAre("m.yaml", "m.json"));
}

TEST_F(Sweep, SeveralDesignsGiveTheRowsOfEachAloneAndShareAFolder) {
  folder.write("new/ring.yaml", "{extends: ../s.yaml, topology: {kind: torus}}");
  const std::string options = " --saturation --vary traffic.load=0.1,0.2 --out ";
  run("flitwave sweep new/ring.yaml" + options + "out");
  const Json alone = points();
  const std::string sweep = "flitwave sweep s.yaml new/ring.yaml" + options;
  const ProgramRun both = run(sweep + "out");
  EXPECT_THAT(both.err, HasSubstr("Searches: 1 to run, 1 already done"));
  EXPECT_THAT(both.out, ContainsRegex("design +saturation\ns +0\\.[0-9]+\nring +0\\."));
  EXPECT_THAT(folder.read("out/results.csv"), testing::StartsWith("design,traffic.load,"));
  ASSERT_EQ(points().size(), 4);
  Json last = points()[3];
  last.erase("design");
  EXPECT_EQ(last, alone[1]);
  EXPECT_EQ(folder.json("out/sweep.json")["designs"]["ring"]["topology"]["kind"], "torus");

  run(mock_slurm() + sweep + "cluster --slurm");
  EXPECT_EQ(folder.read("cluster/results.csv"), folder.read("out/results.csv"));
  EXPECT_THAT(run(folder.json("out/sweep.json")["command"]).err,
              HasSubstr("Points: 0 to run, 4 already done"));
}

TEST_F(Sweep, ADesignThatIsRepeatedOrNeverValidIsRefused) {
  folder.write("cube.yaml", "topology: {kind: hypercube, dimensions: 2}");
  EXPECT_THAT(run("flitwave sweep s.yaml ./s.yaml --out out", 2).err, HasSubstr("s.yaml is given twice"));
  EXPECT_THAT(run("flitwave sweep cube.yaml s.yaml --out out --vary topology.dimensions=1,2", 2).err,
              HasSubstr("s.yaml: --vary topology.dimensions"));
  EXPECT_THAT(run("flitwave sweep cube.yaml s.yaml --out out --vary run.seed=1:5001:1", 2).err,
              HasSubstr("10,002 points"));
  EXPECT_FALSE(folder.names().contains("out"));
}

TEST_F(Sweep, TheSummaryHasEachFlowWithItsInterval) {
  folder.write("f.yaml", "{extends: s.yaml, traffic: {flows: [{name: x}, {name: y, packet_flits: 1}]}}");
  const std::string summary = run("flitwave sweep s.yaml f.yaml --out out").out;
  const Json flow = Json::parse(run("flitwave run f.yaml --set expect=none --json -").out)["flows"]["y"];
  EXPECT_THAT(summary,
              ContainsRegex(fmt::format(
                  "\nf +y +ok +{:.3f} +{:.1f} +{:.2f} ", flow["throughput"]["accepted"].get<double>(),
                  flow["latency"]["mean"].get<double>(), flow["latency"]["ci95"].get<double>())));
  EXPECT_THAT(summary, testing::Not(ContainsRegex("\ns +y ")));
}

}  // namespace
}  // namespace flitwave::sweep_test
