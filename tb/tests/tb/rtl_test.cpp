// `flitwave rtl` and `--twin`. The test lock_step covers the router's options, and faults in the RTL.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/rtl/bits.hpp"
#include "flitwave/tb/rtl/design.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::rtl_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string kSmall =
    "topology: {kind: mesh, shape: [3]}\nrouter: {vcs: 2, buffer_flits: 2, flit_bytes: 2}\n"
    "traffic: {packets_per_terminal: 40, packet_flits: 3}\n";

class Rtl : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("s.yaml", kSmall);
    ASSERT_EQ(folder.run("flitwave rtl s.yaml --out 'my rtl'").exit_code, 0);
  }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    std::string text = folder.read("my rtl/" + name);
    folder.write("my rtl/" + name, text.replace(text.find(from), from.size(), to));
  }

  /// The command in a row of the folder's README.
  std::string advised(const std::string& row) const {
    const std::string readme = folder.read("my rtl/README.md");
    const std::size_t start = readme.find('`', readme.find("| " + row)) + 1;
    return "cd 'my rtl' && " + readme.substr(start, readme.find('`', start) - start);
  }

  Folder folder;
};

TEST(RtlBits, MatchAVectorOfBools) {
  Random random(1, Purpose::payload, 0);
  Bits bits(200);
  std::vector<bool> naive(200);
  for (int trial = 0; trial < 500; ++trial) {
    const unsigned width = random.below(65);
    const unsigned at = random.below(200 - width);
    const std::uint64_t value = random.next();
    bits.set(at, width, value);
    for (unsigned each = 0; each < width; ++each) naive[at + each] = (value >> each & 1U) != 0;
    for (unsigned each = 0; each < 200; ++each) ASSERT_EQ(bits.get(each, 1) != 0, naive[each]);
  }
  bits.set(60, 12, 0xabc);
  EXPECT_EQ(bits.hex(60, 11), "2bc");
}

TEST(RtlDesign, RefusesByNameWhatItDoesNotCover) {
  const auto refused = [](const Settings& settings) {
    return input_error_of([&] { RtlDesign(parse_scenario(kSmall, "s.yaml", settings)).parameters(); });
  };
  for (const std::string setting : {"router.queueing=output",
                                    "router.shared_flits=2",
                                    "router.pipeline.route=2",
                                    "router.pipeline.vc_alloc=2",
                                    "router.pipeline.switch_alloc=2",
                                    "router.pipeline.crossbar=0",
                                    "router.pipeline.credit=1",
                                    "router.arbiter=age",
                                    "router.allocator_iterations=2",
                                    "router.input_speedup=2",
                                    "router.hold_switch=true",
                                    "router.wait_for_tail_credit=true",
                                    "router.classes=[{name: a}]",
                                    "router.classes=[{name: a, vcs: [0]}]",
                                    "router.injection=by_packet",
                                    "router.vcs=64",
                                    "router.buffer_flits=5000",
                                    "router.flit_bytes=512",
                                    "topology.kind=torus",
                                    "topology.links_per_pair=2",
                                    "topology.link_rate=0.5",
                                    "topology.terminal_rate=0.5",
                                    "topology.link_delay=600",
                                    "topology.links=[{between: [0, 1], delay: 3}]",
                                    "receivers=[{terminals: [1], buffer_flits: 9}]",
                                    "faults={routers: [0]}"})
    EXPECT_THAT(refused({setting}),
                StartsWith(setting.substr(0, setting.find('=')) + ": the RTL does not cover"));
  EXPECT_THAT(refused({"router={switching: deflection}"}), StartsWith("router.switching"));
  EXPECT_THAT(refused({"router.queueing=combined", "router.output_fifo_flits=4"}),
              StartsWith("router.queueing: the RTL does not cover 'combined'"));
  EXPECT_THAT(refused({"routing={algorithm: dimwar}", "topology.kind=hyperx"}),
              StartsWith("routing.algorithm"));
  EXPECT_THAT(refused({"routing={algorithm: ugal, bias: 0.5}"}), StartsWith("routing.bias"));
  EXPECT_THAT(refused({"routing={algorithm: valiant, allow_deadlock: true}", "router.vcs=1"}),
              StartsWith("routing.allow_deadlock"));
  EXPECT_THAT(refused({"routing.algorithm=valiant", "topology.shape=[200]"}),
              HasSubstr("header of 18 bits; it needs 3"));
}

TEST_F(Rtl, FolderIsRewrittenButNeverOverAnEdit) {
  EXPECT_EQ(folder.run("flitwave rtl s.yaml --out 'my rtl' --set router.vcs=3").exit_code, 0);
  edit("flitwave_fifo.sv", "A ring", "My ring");
  const ProgramRun again = folder.run("flitwave rtl s.yaml --out 'my rtl'");
  EXPECT_EQ(again.exit_code, 2);
  EXPECT_THAT(again.err, HasSubstr("flitwave_fifo.sv: it has been edited"));
  EXPECT_THAT(folder.read("my rtl/flitwave_fifo.sv"), HasSubstr("My ring"));
  EXPECT_THAT(folder.read("my rtl/fw_params.sv"), HasSubstr("FW_VCS 3"));
}

TEST_F(Rtl, StandsAloneWithATestbenchThatChecksItself) {
  ASSERT_EQ(folder
                .run("flitwave rtl s.yaml --out 'my rtl' --set 'topology={kind: mesh, shape: [2, 2], "
                     "link_delay: [1, 3]}' "
                     "--set routing.algorithm=valiant && mv 'my rtl' plain")
                .exit_code,
            0);
  ASSERT_EQ(folder.run("ln -s plain 'my rtl'").exit_code, 0);  // make cannot build in a path with a space
  EXPECT_THAT(folder.run(advised("Test")).out, HasSubstr(fmt::format("PASS: {} flits", 4 * 40 * 3)));
  edit("vectors.txt", "\nF 1 ", "\nF 0 ");
  const ProgramRun wrong = folder.run("cd plain && obj_dir/Vflitwave_testbench");
  EXPECT_NE(wrong.exit_code, 0);
  EXPECT_THAT(wrong.out, AllOf(HasSubstr("FAIL: cycle"), Not(HasSubstr("PASS"))));
}

TEST_F(Rtl, StandsAloneWithProofsThatCanFail) {
  EXPECT_EQ(folder.run(advised("Prove")).out,
            "PROVED no_starvation\nPROVED one_hot\nPROVED credits_conserved\nPROVED no_overflow\n");
  edit("flitwave_arbiter.sv", "-served_i ^ served_i", "-served_i");
  const ProgramRun unfair = folder.run(advised("Prove"));
  EXPECT_EQ(unfair.out, "FAILED no_starvation\n");
  EXPECT_EQ(unfair.exit_code, 1);
}

TEST_F(Rtl, TwinComparesEveryHopAndChangesNoResult) {
  ASSERT_EQ(folder.run("flitwave run s.yaml --json twin.json --twin").exit_code, 0);
  Json twin = folder.json("twin.json");
  EXPECT_EQ(twin["twin"]["flits_compared"], twin["flit_hops"]);
  twin.erase("twin");
  EXPECT_EQ(twin, simulate(kSmall));
  const ProgramRun again = folder.run(
      "flitwave run --twin s.yaml --set 'traffic={packets: [{from: 0, to: 2}, {at: 9999, from: 2, to: 0}]}'");
  EXPECT_THAT(again.out, HasSubstr("matched the model in 24 flit hops"));
  EXPECT_THAT(again.err, Not(HasSubstr("Building")));
}

TEST_F(Rtl, TwinGivesThePlaceAndBothSidesOfADifference) {
  folder.write("s.yaml",
               kSmall.substr(0, kSmall.find("traffic")) + "traffic: {packets: [{at: 7, from: 1, to: 2}]}");
  edit("flitwave_crossbar.sv", "!rst_i && |source", "!rst_i && |source && o != 1");
  const ProgramRun run = folder.run("flitwave run s.yaml --json r.json --twin 'my rtl'");
  EXPECT_EQ(run.exit_code, 3);
  const Json results = folder.json("r.json");
  EXPECT_EQ(results["check"]["name"], "twin");
  EXPECT_THAT(run.out, HasSubstr(fmt::format("at router 1 port 1 in cycle {}", 7 + 2 + 4)));
  EXPECT_EQ(results["twin"]["difference"].dump(), R"({"signal":"valid","model":"1'h1","rtl":"1'h0"})");
  EXPECT_THAT(folder.read("s.failure.vcd"), AllOf(HasSubstr("model_valid"), HasSubstr("rtl_valid")));
  EXPECT_THAT(folder.read("s.failure.gtkw"), HasSubstr("fabric.twin.rtl_data[15:0]"));

  folder.write("other.yaml", "extends: s.yaml\ntraffic: {packets: [{from: 2, to: 0}]}");
  const ProgramRun suite = folder.run("flitwave regress s.yaml other.yaml --twin 'my rtl'");
  EXPECT_EQ(suite.exit_code, 3);
  EXPECT_THAT(suite.out, AllOf(HasSubstr("run s.yaml --twin 'my rtl'"), HasSubstr("1 passed")));
}

TEST_F(Rtl, TwinNamesWhatItCannotBuild) {
  const auto failure = [&](const std::string& command) {
    const ProgramRun run = folder.run(command);
    EXPECT_EQ(run.exit_code, 2) << command;
    return run.err;
  };
  EXPECT_THAT(failure("PATH=/none $(which flitwave) run s.yaml --twin"),
              HasSubstr("install the package verilator"));
  EXPECT_THAT(failure("flitwave run s.yaml --twin nowhere"), HasSubstr("nowhere has no files.f"));
  edit("flitwave_fifo.sv", "assign front_o =", "assign front_o = =");
  EXPECT_THAT(failure("flitwave run s.yaml --twin 'my rtl'"), HasSubstr("flitwave_fifo.sv:26"));
}

}  // namespace
}  // namespace flitwave::rtl_test
