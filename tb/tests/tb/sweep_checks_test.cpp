// How a sweep checks its points before it runs them: the shortcuts must find what a whole read finds.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/sweep/checker.hpp"
#include "support/program.hpp"

namespace flitwave::sweep_checks_test {
namespace {

std::string listed_packets(int count) {
  std::string text = "traffic:\n  packets:\n";
  for (int at = 0; at < count; ++at) text += fmt::format("  - {{at: {}, from: {}, to: 3}}\n", at, at % 3);
  return text;
}

TEST(SweepChecks, FindWhatReadingEachPointFinds) {
  const std::string mesh = "topology: {kind: mesh, shape: [2, 2]}\n";
  for (const std::string& text : {mesh + listed_packets(100), mesh + "traffic: {pattern: random_permutation}",
                                  mesh + "faults: {random_links: 2}", mesh + "traffic: {trace: t.csv}",
                                  std::string("topology: {kind: graph, file: edges.csv}")}) {
    const Folder folder;
    const std::filesystem::path file = folder.write("s.yaml", text);
    folder.write("t.csv", "at,from,to,flits\n0,0,1,1\n");
    folder.write("edges.csv", "0,1\n1,2\n");
    std::filesystem::create_directory(folder.path() / kInputsFolder);
    const std::vector<Axis> axes{{"run.seed", {"-1", "7", "1", "2", "3", "x"}}, {"router.vcs", {"0", "4"}}};
    for (const char* pass : {"first", "rerun"}) {
      PointChecker checker(folder.path());
      const DesignFile design = open_designs(std::array{file.string()}, {}, false).front();
      const std::vector<PointCheck> checks = checker.check_product(design, axes, 2);
      checker.save();
      int valid = 0;
      for (std::size_t at = 0; at < checks.size(); ++at) {
        const Settings settings = settings_of(axes, product_of(axes)[at]);
        SCOPED_TRACE(fmt::format("{} {}\n{}", pass, settings[0], text));
        try {
          const Scenario alone = load_scenario(file, settings);
          Json resolved =
              parse_scenario(whole_scenario(checks[at].scenario, folder.path()), "point").resolved;
          if (alone.trace) resolved["traffic"]["trace"] = "t.csv";  // a point has the whole path
          EXPECT_EQ(resolved, alone.resolved);
          EXPECT_EQ(checks[at].warnings, alone.warnings);
          EXPECT_LT(checks[at].scenario.size(), 2000);
          ++valid;
        } catch (const InputError& error) {
          EXPECT_EQ(checks[at].error, error.what());
        }
      }
      EXPECT_EQ(valid, 4) << text;
    }
  }
}

TEST(SweepChecks, AreRecalledUntilAFileOrTheCacheChanges) {
  const Folder folder;
  const PointCheck check{.scenario = "{}", .files = {{folder.write("trace", "one"), ""}}};
  const std::filesystem::path saved = folder.write(std::string(kInputsFolder) + "/checks", "");
  const auto recalls = [&] { return CheckCache(folder.path()).recall("key").has_value(); };
  const auto remember = [&] {
    CheckCache cache(folder.path());
    cache.remember("key", check);
    cache.save();
  };
  remember();
  EXPECT_TRUE(recalls());
  EXPECT_FALSE(CheckCache(folder.path()).recall("another"));
  folder.write("trace", "two");
  EXPECT_FALSE(recalls());
  remember();
  EXPECT_TRUE(recalls());
  std::filesystem::resize_file(saved, std::filesystem::file_size(saved) - 5);
  EXPECT_FALSE(recalls());

  CheckCache cache(folder.path());
  folder.run("sleep 0.05; echo three >trace");  // the pause is for the coarse clock of files
  cache.remember("key", check);
  cache.save();
  EXPECT_FALSE(recalls()) << "the file changed while it was being checked";
}

}  // namespace
}  // namespace flitwave::sweep_checks_test
