// Plug-ins, through the real program. support/test_plugin.cc is the source of a.so and b.so.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "tb/sweep_fixture.hpp"

namespace flitwave::plugin_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Cases = std::vector<std::pair<std::string, std::string>>;

class Plugins : public sweep_test::Sweep {
 protected:
  Plugins() {
    for (const std::string name : {"a", "b", "ideas"})
      std::filesystem::copy(fmt::format("{}/plugin_{}.so", FLITWAVE_TEST_PLUGINS, name),
                            folder.path() / (name + ".so"));
    folder.write(
        "s.yaml",
        "plugins: [a.so]\ntopology: {kind: mesh, shape: [4, 4]}\nrun: {warmup: 200, measure: 1000}\n");
  }

  Json json_of(const std::string& command) const {
    return Json::parse(run("flitwave " + command + " --json -").out);
  }

  void expect_refusal(const std::string& command, const std::string& culprit,
                      const std::string& cause) const {
    EXPECT_THAT(run(command, 2).err, AllOf(HasSubstr(culprit), HasSubstr(cause), Not(HasSubstr("internal"))))
        << command;
  }
};

TEST_F(Plugins, RunExactlyAsTheBuiltInOnesThatTheyCopy) {
  const Cases twins{{"routing.algorithm=own", "routing.algorithm=minimal"},
                    {"routing.algorithm=Own-UGAL", "routing.algorithm=ugal"},
                    {"'traffic={pattern: onward, step: 15}'",
                     "'traffic={pattern: map, map: [15,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14]}'"}};
  for (const auto& [own, built_in] : twins) {
    for (const std::string command : {"run", "steps", "run --set topology.kind=hyperx"}) {
      const std::string start = command + " s.yaml --set ";
      EXPECT_EQ(json_of(start + own)["fingerprint"],
                json_of(start + built_in + " --set plugins=none")["fingerprint"])
          << start << own;
    }
  }
}

TEST_F(Plugins, AnAllocatorServesEveryKindOfQueueingAndClasses) {
  folder.write(
      "g.yaml",
      "extends: s.yaml\nplugins: [ideas.so]\nrouter: {vc_allocator: greedy, switch_allocator: greedy}\n"
      "traffic: {packets_per_terminal: 20}");
  for (const char* setting :
       {"queueing=input", "queueing=virtual_output", "queueing=combined", "queueing=output",
        "speculative=true", "input_speedup=2", "'classes=[{name: x}, {name: y, priority: 1}]'"})
    EXPECT_EQ(json_of(fmt::format("run g.yaml --set router.{}", setting))["packets"]["delivered"], 320)
        << setting;
  EXPECT_NE(json_of("run g.yaml")["fingerprint"], json_of("run g.yaml --set router.period=7")["fingerprint"]);

  // Two routers swap 400 flits. With one grant a cycle, each takes 800 cycles to pass its own and the
  // other's.
  const std::string swap =
      "run s.yaml --set topology.shape=[2] --set 'traffic={pattern: onward, packets_per_terminal: 100}'";
  EXPECT_LT(json_of(swap)["makespan"], 500);
  EXPECT_GE(json_of(swap + " --set router.switch_allocator=one_grant")["makespan"], 800);
}

TEST_F(Plugins, AnalysisFollowsRoutesThatDependOnTheClass) {
  // Under transpose, either order alone puts three flows on one link; half of each puts one and a half.
  const std::string analyze = "analyze s.yaml --set traffic.pattern=transpose --set routing.algorithm=own";
  EXPECT_NEAR(json_of(analyze)["ideal_throughput"], 1.0 / 3, 1e-6);
  const Json both = json_of(analyze + " --set routing.fault=both_orders");
  EXPECT_NEAR(both["ideal_throughput"], 2.0 / 3, 1e-6);
  EXPECT_EQ(both["deadlock_free"], true);
}

TEST_F(Plugins, ARoutingMayHaveEscapeVcs) {
  const std::string settings = " s.yaml --set 'routing={algorithm: own, fault: escapes}'";
  EXPECT_EQ(json_of("analyze" + settings)["escape_vcs"], 1);
  EXPECT_EQ(json_of("run" + settings + " --set traffic.packets_per_terminal=20")["packets"]["delivered"],
            320);
}

TEST_F(Plugins, ResultsRecordTheKeysAndTheHashWhichPinsTheFile) {
  folder.write("deep/s.yaml", "extends: ../s.yaml\ntraffic: {flows: [{pattern: onward, step: 3}]}");
  const Json scenario = json_of("run deep/s.yaml")["scenario"];
  EXPECT_EQ(scenario["plugins"], Json::array({"a.so"}));
  EXPECT_EQ(scenario["plugins_hash"], Json::array({run("sha1sum a.so").out.substr(0, 40)}));
  EXPECT_EQ(scenario["routing"]["fault"], "no");
  EXPECT_EQ(scenario["traffic"]["flows"][0]["step"], 3);
  folder.write("again.yaml", scenario.dump());
  EXPECT_EQ(json_of("run again.yaml")["scenario"], scenario);
  run("flitwave steps deep/s.yaml && flitwave run again.yaml --set plugins=b.so");
  expect_refusal("flitwave run s.yaml --json a.so", "a.so", "cannot write");
  expect_refusal("cp b.so a.so; flitwave run again.yaml", "a.so", "is not the same plug-in");
}

TEST_F(Plugins, KeysAndNamesAreCheckedAsBuiltInOnesAre) {
  for (const auto& [setting, cause] : Cases{
           {"routing.algorithm=own_ugl", "did you mean 'own_ugal'"},
           {"routing.falt=no", "did you mean 'fault'"},
           {"router.fault=some", "expected a known name"},
           {"'traffic={pattern: onward, step: 101}'", "from 0 to 100"},
           {"traffic.step=1", "does not apply to the uniform pattern"},
           {"'traffic={packets: [{from: 0, to: 1}], step: 1}'", "does not apply to a list of packets"},
           {"'router={switching: deflection, fault: no}'", "does not apply to a deflection switch"},
           {"routing.algorithm=own --set router.switching=deflection", "takes no plug-in's routing"},
           {"routing.algorithm=own --set topology.kind=torus", "it needs a mesh or a HyperX"},
           {"plugins=ideas.so --set traffic.pattern=shift --set traffic.stride=16",
            "traffic.stride: the plug-in"},
       })
    expect_refusal("flitwave run s.yaml --set " + setting, "--set", cause);
  expect_refusal("flitwave steps s.yaml --set routing.algorithm=own --set steps.switching=hot_potato",
                 "--set", "takes no plug-in's routing");
}

TEST_F(Plugins, AFileThatIsNoPluginForThisProgramIsRefused) {
  for (const auto& [making, cause] : Cases{
           {"true", "No such file"},
           {"mkdir x.so", "is not a regular file"},
           {"mkfifo x.so", "is not a regular file"},
           {"cp s.yaml x.so", "is not a shared library"},
           {"head -c 20000 a.so >x.so", "is cut short"},
           {"LC_ALL=C sed 's/A plug-in for/A library for/' a.so >x.so", "is not a Flitwave plug-in"},
           {"LC_ALL=C sed 's/for Flitwave [0-9]/for Flitwave X/' a.so >x.so",
            "another version or ABI, Flitwave X."},
           {"LC_ALL=C sed 's/(headers ./(headers X/' a.so >x.so", "another version or ABI"},
           {"LC_ALL=C sed 's/libstdc++.so/libabsent.so/' a.so >x.so", "cannot be loaded: libabsent.so"},
           {"cp a.so x.so; export FLITWAVE_NO_PLUGINS=1", "because FLITWAVE_NO_PLUGINS is set"},
       })
    expect_refusal("rm -rf x.so; " + making + "; flitwave run s.yaml --set plugins=x.so", "the plug-in x.so",
                   cause);
}

TEST_F(Plugins, ABadDeclarationIsRefused) {
  for (const auto& [fault, cause] : Cases{{"empty", "adds no routing"},
                                          {"throws", "threw an exception: no idea"},
                                          {"throws_on_load", "threw an exception: no idea"},
                                          {"name", "'UGAL' has the name of a built-in one"},
                                          {"bad_name", "must be a letter and then"},
                                          {"no_factory", "has no factory"},
                                          {"key", "'bias', which is built in"},
                                          {"default", "default is not among its values"},
                                          {"twice", "declared twice"}})
    expect_refusal("FAULT=" + fault + " flitwave run s.yaml", "s.yaml:1:11: plugins.0: the plug-in a.so",
                   cause);
  expect_refusal("flitwave run s.yaml --set plugins=[a.so,b.so]", "b.so: routing 'own'",
                 "that a.so has already added");
}

TEST_F(Plugins, AnIllegalRouteIsRefused) {
  for (const auto& [fault, cause] :
       Cases{{"none_listed", "listed no route at router 1 for a packet to router 0"},
             {"throws", "threw an exception: no idea"},
             {"throws_int", "not a std::exception"},
             {"port", "port 200, which leads to no router"},
             {"links", "a hop of no links"},
             {"next", "not to its hop.next of 1"},
             {"class", "the classes 0b10"},
             {"in_lane", "must have some of 0b10"},
             {"loop", "for router 15 round a loop for ever"},
             {"offer", "offered router 16"},
             {"no_classes", "has 0 VC classes"},
             {"'\"null\"'", "returned null"},
             {"undeclared", "'fault' is not declared as its number_key"},
             {"other_topology", "the topology that its factory is given"}}) {
    for (const char* command : {"run", "steps"}) {
      expect_refusal(fmt::format("flitwave {} s.yaml --set routing.algorithm=own --set routing.fault={}",
                                 command, fault),
                     "the plug-in a.so: routing 'own'", cause);
    }
  }
}

TEST_F(Plugins, AFaultIsFoundInAFabricTooLargeToSearchAtTheStart) {
  folder.write(
      "big.yaml",
      "plugins: [a.so]\ntopology: {kind: mesh, shape: [32, 32]}\nrouting: {algorithm: own, fault: loop}\n"
      "traffic: {packets: [{from: 1, to: 0}, {at: 50, from: 0, to: 1023, flits: 1}]}");
  run("flitwave run big.yaml --set traffic.packets.1.to=1022");
  expect_refusal("flitwave run big.yaml", "a.so", "round a loop for ever");
  expect_refusal("flitwave analyze big.yaml", "a.so", "round a loop for ever");
  expect_refusal("flitwave steps big.yaml --set traffic.packets.1.at=0 --set routing.fault=last_port", "a.so",
                 "port 200");
}

TEST_F(Plugins, AnIllegalGrantIsRefused) {
  for (const auto& [fault, cause] : Cases{{"throws", "threw an exception: no idea"},
                                          {"nothing", "granted nothing in 1,000 calls"},
                                          {"too_many", "grants for"},
                                          {"all", "made two grants for"},
                                          {"label", "with label 9999, which is none of its requests"},
                                          {"input", "to input 9999"}}) {
    for (const char* key : {"vc_allocator", "switch_allocator"}) {
      expect_refusal(
          fmt::format("flitwave run s.yaml --set topology.shape=[3] --set traffic.packets_per_terminal=20 "
                      "--set 'router={{{}: one_grant, fault: {}}}'",
                      key, fault),
          "the plug-in a.so: allocator 'one_grant'", cause);
    }
  }
}

TEST_F(Plugins, AnIllegalDestinationOrChanceIsRefused) {
  for (const auto& [fault, cause] : Cases{{"rarely_outside", "to terminal 16, but the last is 15"},
                                          {"throws", "threw an exception: no idea"},
                                          {"negative", "a chance of -1"},
                                          {"half", "add up to 0.5"}}) {
    expect_refusal("flitwave run s.yaml --set 'traffic={pattern: onward, load: 0.5, fault: " + fault + "}'",
                   "the plug-in a.so: pattern 'onward'", cause);
  }
}

TEST_F(Plugins, EveryCommandNamesThePluginAtFault) {
  folder.write("bad.yaml", "extends: s.yaml\nrouter: {switch_allocator: one_grant, fault: label}");
  for (const char* command :
       {"explain bad.yaml --packet 0", "compare s.yaml bad.yaml", "sweep s.yaml bad.yaml --out out",
        "sweep s.yaml bad.yaml --saturation --out search"})
    expect_refusal(fmt::format("flitwave {}", command), "a.so: allocator 'one_grant'",
                   "none of its requests");
  expect_refusal("flitwave regress s.yaml bad.yaml >&2", "a.so: allocator 'one_grant'",
                 "none of its requests");
}

TEST_F(Plugins, TheRtlRefusesThemByName) {
  for (const char* command : {"rtl s.yaml --out rtl", "cost s.yaml", "run s.yaml --twin"}) {
    for (const auto& [key, name] : Cases{{"routing.algorithm", "own"},
                                         {"router.vc_allocator", "one_grant"},
                                         {"router.switch_allocator", "one_grant"}})
      expect_refusal(fmt::format("flitwave {} --set {}={}", command, key, name),
                     key + ": the RTL does not cover", name);
  }
}

TEST_F(Plugins, NamesStayWithTheScenarioThatLoadsThem) {
  const auto step_with = [&](const std::string& plugins) {
    return parse_scenario(
               "{topology: {kind: mesh, shape: [4]}, traffic: {pattern: onward}, plugins: " + plugins + "}",
               folder.path() / "t.yaml")
        .resolved["traffic"]["step"];
  };
  EXPECT_EQ(step_with("a.so"), 1);
  EXPECT_THROW(step_with("[]"), InputError);
  EXPECT_EQ(step_with("b.so"), 2);
  run("cp b.so a.so");
  EXPECT_EQ(step_with("a.so"), 2);
}

TEST_F(Plugins, ASweepRerunsWhenAPluginChangesAndKeepsTwoBuildsApart) {
  // On the 2-cube, a step of 2 always takes one hop, and a step of 1 takes 1, 2, 1 and 2.
  folder.write("a.yaml",
               "plugins: [a.so]\ntopology: {kind: hypercube, dimensions: 2}\n"
               "traffic: {pattern: onward, packets_per_terminal: 1}");
  folder.write("b.yaml", "extends: a.yaml\nplugins: [b.so]");
  const auto sweep = [&](const std::string& before, const std::string& options = "") {
    run(before + "\nflitwave sweep a.yaml b.yaml --out out " + options);
    return Json::array(
        {points()[0]["hops.mean"], points()[1]["hops.mean"], run("ls out/points | wc -l").out});
  };
  EXPECT_EQ(sweep(""), Json::array({1.5, 1, "2\n"}));
  EXPECT_EQ(sweep("touch a.so"), Json::array({1.5, 1, "2\n"}));
  EXPECT_EQ(sweep("mv a.so old.so; cp b.so a.so"), Json::array({1, 1, "3\n"}));
  EXPECT_EQ(sweep(mock_slurm() + "cp old.so b.so", "--slurm"), Json::array({1, 1.5, "4\n"}));
}

TEST_F(Plugins, ARunKeepsItsCodeWhenTheFileIsOverwritten) {
  const Scenario scenario =
      load_scenario(folder.path() / "s.yaml", std::vector<std::string>{"traffic.pattern=onward"});
  folder.write("a.so", "");
  EXPECT_EQ(scenario.traffic.flows[0].pattern->chance(0, 1), 1);
}

TEST_F(Plugins, ASweepFindsAPluginInAFolderWhoseNameIsNotUtf8) {
  run(R"(mkdir $'\xff' && mv s.yaml a.so $'\xff' && flitwave sweep $'\xff'/s.yaml --set routing.algorithm=own --out out)");
  EXPECT_EQ(points()[0]["packets.lost"], 0);
}

}  // namespace
}  // namespace flitwave::plugin_test
