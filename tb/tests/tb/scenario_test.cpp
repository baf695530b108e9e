// The scenario reader: what it refuses, what it lets by, and how files and settings are layered.
#include "flitwave/tb/scenario/scenario.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/scenario/sections/section.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"
#include "support/simulate.hpp"

namespace flitwave::scenario_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kMesh = "topology: {kind: mesh, shape: [4, 4]}\n";

TEST(Reader, RefusesBadYamlAtItsPlace) {
  expect_refused("", {
                         {"^", "topology: this key is required"},
                         {"^- a", "expected a scenario"},
                         {"topology:\n\tkind^: mesh\n\tshape: [2]", "indent with spaces, not tabs"},
                         {"clock:\u00a01ns\nrun^: {}", "non-breaking space"},
                         {"^```yaml\n" + kMesh, "remove the Markdown fence"},
                         {kMesh + "run: {seed: 1, ^Seed: 2}", "repeated key 'Seed'; it is also on line 2"},
                         {kMesh + "---\n^run: {}", "a second document"},
                         {kMesh + "clock: ^\"1ns\nrun: {}\n", "is a quote left open?"},
                         {kMesh + "run: {seed: ^!!binary 1}", "tags such as"},
                         {kMesh + "run: &a {seed: ^*a}", "alias is inside the node that it names"},
                         {kMesh + "^[a]: 1", "expected a name as the key"},
                     });
}

TEST(Reader, RefusesUnknownKeysAndNamesWithTheNearestKnownOne) {
  expect_refused(
      kMesh,
      {
          {"^topolgy: {}", "unknown key 'topolgy'; did you mean 'topology'?"},
          {"router:\n  ^bufer_flits: 4", "router: unknown key 'bufer_flits'; did you mean 'buffer_flits'?"},
          {"router: {^vcs:4}", "a colon needs a space"},
          {"router:\n^vcs: 4", "did you mean router.vcs?"},
          {"router: {^algorithm: ugal}", "did you mean routing.algorithm or traffic.algorithm?"},
          {"router:\n  ^traffic: {}", "did you mean traffic, at the top level?"},
          {"^traffic.load: 0.3", "nest keys"},
          {"routing: {algorithm: ^valient}",
           "routing.algorithm: expected a known name, found 'valient'; did you mean 'valiant'?"},
          {"routing:\n  ^algorithm:\nrun: {}", "found nothing; the choices are minimal"},
          {"expect: {^latency.men: 3}", "did you mean 'mean'?"},
          {"expect: {status: ^okay}", "did you mean 'ok'?"},
          {"traffic: {^laod: 1}", "did you mean 'load'?"},
          {"router: {^num_vcs: 1}", "did you mean 'vcs'?"},
          {"router: {^spec: yes}", "did you mean 'speculative'?"},
          {"run: {^at: 1}", "unknown key 'at'; the choices are seed"},
          {"traffic: {^at: 1}", "unknown key 'at'; the choices are pattern"},
          {"waves: {^total: 1}", "unknown key 'total'; the choices are routers"},
          {"routing: {algorithm: ^xy}", "found 'xy'; the choices are minimal"},
      });
}

TEST(Reader, RefusesBadTopologies) {
  expect_refused(
      "topology: ",
      {
          {"^hypercube", "topology: expected a map"},
          {"^{kind: hyperx}", "topology.shape: this key is required"},
          {"{kind: hyperx, shape: ^\"4:4\"}", "such as [4, 4], found '4:4'"},
          {"{kind: torus, shape: [4, ^0]}", "topology.shape.1: expected a whole number from 1"},
          {"{kind: hypercube, ^shape: [2, 2]}", "which takes 'dimensions'"},
          {"{kind: single_router, ^link_delay: 2}", "does not apply to a single_router"},
          {"{kind: mesh, shape: [2, 2], link_delay: ^[1, 2, 3]}", "one for each of the 2 dimensions"},
          {"{kind: mesh, shape: [2], link_delay: ^1.5}", "a time such as 5ns"},
          {"{kind: mesh, shape: [3], links: [{between: ^[0, 2], delay: 2}]}",
           "no link joins routers 0 and 2"},
          {"{kind: mesh, shape: [2], links: [{between: [0, 1], delay: 2}, {between: ^[1, 0], delay: 3}]}",
           "given twice"},
      });
}

TEST(Reader, RefusesBadValues) {
  expect_refused(kMesh, {
                            {"format: ^2", "format: expected 1"},
                            {"clock: ^1", "such as 1ns"},
                            {"router: {vcs: ^4.5}", "router.vcs: expected auto, or a whole number"},
                            {"router: {vcs: ^8abc}", "found '8abc'"},
                            {"router: {vcs: ^0}", "needs at least 1 VC"},
                            {"routing: {algorithm: ugal}\nrouter: {vcs: ^1}", "needs at least 2 VCs"},
                            {"traffic: {reply: {}}\nrouter: {vcs: ^1}", "1 for each of requests and replies"},
                            {"router: {buffer_flits: ^0}", "from 1 to the limit of 65535"},
                            {"router: {switching: store_and_forward, buffer_flits: ^3}", "at least 4 flits"},
                            {"router: {speculative: ^maybe}", "expected true or false"},
                            {"router: {pipeline: {switch_alloc: ^0}}",
                             "router.pipeline.switch_alloc: expected a whole number from 1"},
                            {"run: {measure: ^0}", "run.measure"},
                            {"run: {seed: ^-1}", "run.seed"},
                            {"expect: {latency: ^3}", "expected single results"},
                            {"expect: {cycles: ^{min: 3, max: 2}}", "can never hold"},
                            {"expect: {cycles: ^{near: 3}}", "within: this key is required"},
                            {"expect: {cycles: {max: 4, ^near: 3, within: 1}}", "does not apply"},
                            {"expect: {latency.max: 1, latency: {max: ^2}}", "already expected"},
                        });
}

TEST(Reader, RefusesBadTraffic) {
  expect_refused(
      kMesh + "traffic: ",
      {
          {"{load: ^1.1}", "traffic.load: expected a number from 0 to 1"},
          {"{load: ^.nan}", "found '.nan'"},
          {"{^load: 0.1, packets_per_terminal: 1}", "does not apply to a batch"},
          {"{^hotspots: [1]}", "does not apply to the uniform pattern"},
          {"{^hotspot_weights: [1]}", "does not apply to the uniform pattern"},
          {"{pattern: hotspot, hotspots: [1, 2], hotspot_weights: ^[1]}", "each of the 2 hotspots"},
          {"{pattern: hotspot, hotspots: [1, 2], hotspot_weights: ^[0, 0]}", "above 0"},
          {"{pattern: hotspot, hotspots: [^16]}", "a terminal from 0 to 15"},
          {"{pattern: map, map: [0, ^16]}", "a terminal from 0 to 15"},
          {"{pattern: map, map: ^[0, 1]}", "each of the 16 terminals"},
          {"{packets: [{from: 0, to: ^16}]}", "traffic.packets.0.to: expected a terminal from 0 to 15"},
          {"{packets: ^[]}", "expected a list such as"},
          {"{packet_flits: [1, 2], packet_shares: ^[1]}", "each of the 2 lengths"},
          {"{packet_flits: [1, 2], packet_shares: ^[0, 0]}", "above 0"},
          {"{sources: ^[1, 1]}", "listed twice"},
          {"{load: 0.5, packet_flits: 1, burst: ^{on_cycles: 1, off_cycles: 3}}", "a load of 0.25 at most"},
          {"{^reply: null}", "expected a map, or none"},
          {"{flows: [{}], ^load: 0.1}", "give it in each flow"},
          {"{flows: [{name: a}, {name: ^A}]}", "another flow is called 'A'"},
          {R"({flows: [{name: ^"a\e[2J"}]})", R"(control character, found 'a\x1b[2J')"},
          {"{flows: [{}, ^{packets_per_terminal: 1}]}", "all steady (load) or all batches"},
      });
}

TEST(Reader, RefusesEachLimitByName) {
  expect_refused("",
                 {
                     {"topology: {kind: hypercube, dimensions: ^19}", "262144 routers"},
                     {"topology: {kind: torus, shape: ^[65536, 65536, 65536]}", "262144 routers"},
                     {"topology: {kind: hyperx, shape: ^[257]}", "256 ports"},
                     {"topology: {kind: single_router, terminals_per_router: ^257}", "to 256"},
                     {"topology: {kind: mesh, shape: [2], link_delay: ^21km}", "limit of 100000"},
                     {kMesh + "router: {vcs: ^65}", "limit of 64"},
                     {kMesh + "router: {buffer_flits: ^65536}", "limit of 65535"},
                     {kMesh + "traffic: {packet_flits: ^65536}", "to 65535"},
                     {kMesh + "run: " + std::string(31, '[') + "^[" + std::string(32, ']'), "limit of 32"},
                     {"topology: ^{kind: hypercube, dimensions: 18}\nrouter: {vcs: 64, buffer_flits: 65535}",
                      "GB of memory"},
                 });
  EXPECT_THAT(refusal(std::string(100'000, '[')), HasSubstr("limit of 32"));
  std::string aliases = "a0: &a0 [1, 1]\n";
  for (int level = 1; level < 28; ++level)
    aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(refusal(aliases), HasSubstr("limit of 2,000,000 nodes"));
  const Folder folder;
  EXPECT_THAT([&] { load_scenario(folder.write("s.yaml", kMesh + std::string(kMaxScenarioBytes, '#'))); },
              testing::ThrowsMessage<InputError>(HasSubstr("limit of 16 MB")));
}

TEST(Reader, GivesTheSameScenarioHoweverItIsTypedOrSaved) {
  const std::string plain =
      "# note\n" + kMesh + "traffic:\n  pattern: neighbour # note\n  load: 1.0\nrun: {measure: 1000}\n";
  const auto with_line_ends = [&](const char* end) {
    std::string text;
    for (const char letter : plain) text += letter == '\n' ? end : std::string(1, letter);
    return text;
  };
  std::string utf16 = "\xff\xfe";
  for (const char letter : with_line_ends("\r\n")) utf16 += {letter, '\0'};
  for (const std::string& text :
       {with_line_ends("\r\n"), with_line_ends("\r"), "\xef\xbb\xbf" + plain, utf16,
        "---\n" + plain + "...\n",
        kMesh + "TRAFFIC: {Pattern: Neighbor, load: 1, packet-flits: '4'}\nrun: {measure: 1e3, drain: Yes}",
        kMesh +
            "traffic: {<<: {pattern: neighbour, load: 0.5}, load: +1}\nrouter:\nrun: {measure: 01_000}"}) {
    EXPECT_EQ(resolved(text), resolved(plain)) << text;
  }
}

TEST(Reader, RoundsTimesAndCablesUpToCycles) {
  for (const auto& [clock, delay, cycles] : {std::tuple{"1ns", "5ns", 5},
                                             {"1ns", "20m", 100},
                                             {"2GHz", "5.1 ns", 11},
                                             {"0.1ns", "0.3ns", 3},
                                             {"800MHz", "1cm", 1},
                                             {"2ns", "7", 7}}) {
    const Json scenario =
        resolved(kMesh, {fmt::format("clock={}", clock), fmt::format("topology.link_delay={}", delay)});
    EXPECT_EQ(scenario["topology"]["link_delay"], cycles) << delay << " at " << clock;
  }
}

TEST(Reader, WarnsOfBuffersShallowerThanTheCreditLoopWithTheCap) {
  const auto warnings = [](const char* depth) { return parse_scenario(kMesh + depth, "s.yaml").warnings; };
  EXPECT_THAT(warnings("router: {buffer_flits: 2}"), ElementsAre(HasSubstr("capped at 0.4 flits per cycle")));
  EXPECT_THAT(warnings("router: {buffer_flits: 5}"), IsEmpty());
}

TEST(Layers, ASettingReplacesWhatIsAtItsKeyAndTheLastOneWins) {
  const Json scenario =
      resolved(kMesh + "router: {vcs: 2, pipeline: {route: 0}}",
               {"router.vcs=6", "Router.VCS = 8", "router.pipeline={credit: 2}", "topology.shape.1=3"});
  EXPECT_EQ(scenario["router"]["vcs"], 8);
  EXPECT_EQ(scenario["router"]["pipeline"]["route"], 1);
  EXPECT_EQ(scenario["topology"]["shape"], Json({4, 3}));
  for (const auto& [setting, words] : {std::pair{"router.vcs", "expected KEY=VALUE"},
                                       {"router..vcs=1", "expected KEY=VALUE"},
                                       {"router.vcs=", "found nothing"},
                                       {"load=0.5", "did you mean traffic.load?"},
                                       {"topology.shape.2=3", "an index below 2"},
                                       {"topology.kind.x=1", "no key 'x' inside"},
                                       {"run=[", "not valid YAML"},
                                       {"extends=a", "belongs in the file"}}) {
    EXPECT_THAT(refusal(kMesh, {setting}), AllOf(StartsWith("--set "), HasSubstr(words)));
  }
}

TEST(Layers, ASettingTakesAPathOrANameAsTypedAndAFileSaysWhenACommentCutsOneShort) {
  const Folder folder;
  for (const std::string name : {"run #1.csv", "a: b.csv", "it's.csv"}) {
    const std::string path = folder.write(name, "at,from,to,flits\n0,1,2,3\n").string();
    for (const std::string& typed : {path, '"' + path + '"'})
      EXPECT_EQ(resolved(kMesh, {"traffic.trace=" + typed})["traffic"]["trace"], path);
  }
  EXPECT_EQ(resolved(kMesh + "traffic: {flows: [{}]}",
                     {"traffic.flows.0.name=[a] #1"})["traffic"]["flows"][0]["name"],
            "[a] #1");
  for (const char* text :
       {"traffic:\n  trace: run #1.csv", "traffic: {trace: run #1.csv}", "extends: run #1.csv"})
    EXPECT_THAT(refusal(kMesh + text, {}, folder.path() / "s.yaml"), HasSubstr("' #' starts a comment"))
        << text;
}

TEST(Layers, AChoiceDropsTheInheritedKeysOfTheOneThatItOverrides) {
  const std::string hotspot = kMesh + "traffic: {pattern: hotspot, hotspots: [1], load: 0.3}";
  EXPECT_EQ(resolved(hotspot, {"traffic.pattern=uniform", "traffic.packets_per_terminal=2"}),
            resolved(kMesh + "traffic: {packets_per_terminal: 2}"));
  EXPECT_EQ(resolved(kMesh, {"topology.kind=hypercube", "topology.dimensions=3"}),
            resolved("topology: {kind: hypercube, dimensions: 3}"));
  EXPECT_THAT(refusal(hotspot, {"traffic.map=[1]"}), HasSubstr("does not apply to the hotspot pattern"));
}

TEST(Layers, InheritedExtrasCanBeTurnedOff) {
  EXPECT_EQ(
      resolved(
          kMesh +
              "traffic: {sources: [1], reply: {}, burst: {on_cycles: 5, off_cycles: 5}}\nexpect: {cycles: 1}",
          {"traffic.sources=all", "traffic.reply=none", "traffic.burst=none", "expect=none"}),
      resolved(kMesh));
}

TEST(Layers, ExtendsMergesMapsReplacesTheRestAndFindsEachFileFromItsUser) {
  const Folder folder;
  folder.write("lib/root.yaml",
               kMesh + "router: {vcs: 2, buffer_flits: 6}\nexpect: {latency: {max: {near: 9, within: 1}}}");
  folder.write("lib/middle.yaml", "extends: root.yaml\ntopology: {shape: [3]}\nrouter: {vcs: 3}");
  const auto top =
      folder.write("top.yaml", "extends: lib/middle.yaml\nrouter:\nexpect: {latency.max: {max: 5}}");
  EXPECT_EQ(load_scenario(top, Settings{"run.seed=4"}).resolved,
            resolved("{topology: {kind: mesh, shape: [3]}, router: {vcs: 3, buffer_flits: 6}, run: {seed: 4},"
                     " expect: {latency.max: {max: 5}}}"));
}

TEST(Layers, ExtendsBlamesTheFileThatIsWrong) {
  const Folder folder;
  folder.write("bad.yaml", kMesh + "run: {seed: x}");
  folder.write("loop.yaml", "extends: ./top.yaml");
  const auto extending = [&](const std::string& base) {
    return refusal("extends: " + base, {}, folder.write("top.yaml", "extends: " + base));
  };
  EXPECT_THAT(extending("bad.yaml"), HasSubstr("bad.yaml:2:13: run.seed"));
  EXPECT_THAT(extending("loop.yaml"), HasSubstr("loop.yaml:1:10: extends: this makes a cycle"));
  EXPECT_THAT(extending("gone.yaml"), HasSubstr("top.yaml:1:10: extends: cannot read"));
  EXPECT_THAT(extending("[a, b]"), HasSubstr("one scenario file"));
}

TEST(Expectations, HoldOrFailInEveryForm) {
  const Json results = Json::parse(R"({"status": "ok", "fingerprint": "0012e4", "makespan": null,
      "latency": {"mean": 20.0}, "links": {"to": [1, 4]}, "flows": {"Bulk": {"hops": {"mean": 2}}}})");
  for (const auto& [expect, holds] :
       std::vector<std::pair<std::string, bool>>{{"status: OK", true},
                                                 {"status: saturated", false},
                                                 {"fingerprint: 0012E4", true},
                                                 {"fingerprint: 12e4", false},
                                                 {"latency.mean: 20", true},
                                                 {"latency: {mean: 20.5}", false},
                                                 {"latency.mean: {min: 20, max: 20}", true},
                                                 {"latency.mean: {min: 21}", false},
                                                 {"latency.mean: {max: 19}", false},
                                                 {"latency.mean: {near: 21, within: 5%}", true},
                                                 {"latency.mean: {near: 19, within: 5%}", false},
                                                 {"latency.mean: {near: 19, within: 1}", true},
                                                 {"latency.mean: {near: 22, within: 1}", false},
                                                 {"makespan: null", true},
                                                 {"makespan: {max: 9}", false},
                                                 {"latency.mean: null", false},
                                                 {"links.to.1: 4", true},
                                                 {"links.to.2: 4", false},
                                                 {"flows.bulk.hops.mean: 2", true},
                                                 {"check.name: flit_once", false}}) {
    const Scenario scenario = parse_scenario(
        fmt::format("{}traffic: {{flows: [{{name: Bulk}}]}}\nexpect: {{{}}}", kMesh, expect), "s.yaml");
    EXPECT_EQ(judge(scenario.expectations, results).at(0)["held"], holds) << expect;
    EXPECT_EQ(resolved(scenario.resolved.dump()), scenario.resolved) << expect;
  }
}

TEST(Tables, ARoutingsRowAgreesWithWhatItsFactoryBuilds) {
  const auto hyperx = std::make_shared<HyperX>(GridParams{.dimensions = {{3}, {3}}});
  for (const auto& [name, kind] : kRoutingAlgorithms) {
    if (name.ends_with("o1turn") || name == "romm" || name == "par" || name == "dragonfly_ugal") continue;
    const RoutingTraits built = kind.make(hyperx, {})->traits();
    EXPECT_EQ(kind.escapes, built.escape_classes > 0) << name;
    EXPECT_EQ(kind.takes_intermediates, built.intermediates != Intermediates::never && !kind.escapes) << name;
    EXPECT_EQ(kind.follows_shortest_paths, !built.adaptive_hops) << name;
  }
}

std::string scenario_manual() {
  std::string text;
  for (const char* page : {"docs/scenarios.md", "docs/topologies.md", "docs/router.md", "docs/routing.md",
                           "docs/traffic.md", "docs/jobs.md"})
    text += read_scenario_text(source_path(page));
  return text;
}

TEST(Manual, EveryScenarioExampleRunsAndMeetsItsExpectations) {
  const std::string page = scenario_manual();
  const std::string fence = "```yaml\n";
  ASSERT_THAT(page, HasSubstr(fence));
  for (std::size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
    at += fence.size();
    const std::string example = page.substr(at, page.find("```", at) - at);
    const Json results = simulate(example);
    EXPECT_EQ(results["status"], "ok") << example;
    for (const Json& verdict : results["expectations"]) EXPECT_EQ(verdict["held"], true) << verdict;
  }
}

TEST(Manual, NamesEveryScenarioKeyAndResult) {
  const std::string scenarios = scenario_manual();
  for (const char* section :
       {"", "topology", "faults", "router", "router.pipeline", "routing", "traffic", "run"}) {
    for (const std::string_view key : keys_of(section))
      EXPECT_NE(scenarios.find(fmt::format("{}`", key)), std::string::npos) << section << '.' << key;
  }
  const std::string page = read_scenario_text(source_path("docs/results.md"));
  const Json results = simulate(kMesh, {"traffic.flows=[{reply: {}}]", "run.measure=10"});
  for (const auto& item : results.items())
    EXPECT_NE(page.find('`' + item.key()), std::string::npos) << item.key();
}

TEST(Reader, CountsNodesBeforeItParsesButNotThoseInCommentsOrQuotes) {
  std::string zeros(2 * kMaxNodes, ',');
  for (std::size_t at = 0; at < zeros.size(); at += 2) zeros[at] = '0';
  // The parser would stop at the stray bracket. The map, its key and the list are the first three nodes.
  EXPECT_EQ(
      refusal("]\n{\"a,b\": # c, d\n[" + zeros),
      fmt::format("s.yaml:3:{}: this is more than the limit of 2,000,000 nodes", 2 * (kMaxNodes + 1 - 3)));
  for (const char* opening : {"] # ", "] '"})
    EXPECT_THAT(refusal(opening + zeros + "'"), HasSubstr("not valid YAML"));
}

TEST(Reader, CountsTheTextThatAliasesRepeat) {
  std::string text = kMesh + "waves: {routers: [&a " + std::string(20'000, '0');
  for (int copy = 0; copy < 4000; ++copy) text += ",*a";
  EXPECT_THAT(refusal(text + "]}"), HasSubstr("limit of 64 MB of text"));
}

}  // namespace
}  // namespace flitwave::scenario_test
