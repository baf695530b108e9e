// Limits on memory: where they come from, and what is refused under them.
#include <limits>
#include <map>

#include <gmock/gmock.h>
#include <systemc>

#include "flitwave/models/topology/faults.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/up_down.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/memory_limit.hpp"
#include "flitwave/tb/io/out_of_memory.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "support/program.hpp"

namespace flitwave::memory_test {
namespace {

double limit_under(const std::string& groups, const std::map<std::string, std::string>& files) {
  const Folder root;
  root.write("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) root.write("sys/fs/cgroup/" + name, text + '\n');
  return cgroup_memory_limit(root.path());
}

TEST(CgroupLimit, IsTheLeastOfTheGroupAndThoseAboveIt) {
  EXPECT_EQ(limit_under("0::/\n", {{"memory.max", "5000"}}), 5000);
  EXPECT_EQ(limit_under("0::/slurm/job:7/step\n", {{"slurm/memory.max", "9000"},
                                                   {"slurm/job:7/memory.max", "5000"},
                                                   {"slurm/job:7/step/memory.max", "max"},
                                                   {"slurm/job:8/memory.max", "1000"}}),
            5000);
  EXPECT_EQ(limit_under("5:cpu:/other\n4:memory:/job\n0::/\n",
                        {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                         {"memory/job/memory.limit_in_bytes", "5000"},
                         {"memory/other/memory.limit_in_bytes", "1000"}}),
            5000);
  EXPECT_EQ(limit_under("4:cpu,memory:/docker/unseen\n", {{"memory/memory.limit_in_bytes", "5000"}}), 5000);
}

TEST(CgroupLimit, IsNoneWhereNoneCanBeRead) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  EXPECT_EQ(cgroup_memory_limit(Folder().path()), kNone);
  EXPECT_EQ(limit_under("0::/job\n", {{"job/memory.max", "max"}}), kNone);
  EXPECT_EQ(limit_under("0::/../outside\n", {{"memory.max", "5000"}}), kNone);
  EXPECT_EQ(limit_under("nonsense", {{"memory.max", "5000"}}), kNone);
}

TEST(CgroupLimit, BindsARunButNotASubmissionToSlurm) {
  const Folder folder;
  folder.write("s.yaml", "topology: {kind: hypercube, dimensions: 14}");
  folder.write("groups/memory.max", "100000000");
  folder.write("groups/memory/memory.limit_in_bytes", "100000000");
  const auto limited = [&](const std::string& command) {  // by those files, in a mount namespace of its own
    return folder.run("unshare -rm bash -c 'mount --bind groups /sys/fs/cgroup && " + command + "'");
  };
  if (limited("grep -q ^0:: /proc/self/cgroup").exit_code != 0)
    GTEST_SKIP() << "this test needs user namespaces and control groups";
  EXPECT_THAT(limited("flitwave run s.yaml").err, testing::HasSubstr("the limit here is 100 MB"));
  EXPECT_THAT(limited("PATH=${PATH%%:*} flitwave sweep s.yaml --out out --slurm").err,
              testing::HasSubstr("sbatch, which is not on the PATH"));
}

TEST(RouteTable, IsRefusedBeforeItIsAllocated) {
  Faults faults(std::make_shared<HyperX>(GridParams{.dimensions = {{4, 1, 1}}}));
  faults.kill_link(0, 1);
  constexpr double kBytes = 4 * 4 * 4;  // for either table
  const auto graph = faults.survivor(DimensionOrder::high_first, kBytes);
  EXPECT_THROW(faults.survivor(DimensionOrder::high_first, kBytes - 1), ParameterError);
  EXPECT_NO_THROW(UpDown(graph, 1, kBytes));
  EXPECT_THROW(UpDown(graph, 1, kBytes - 1), ParameterError);
}

class MemoryLimit : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "ASan cannot start under a limit on address space";
#endif
  }

  static void expect_too_large(const std::string& scenario, const std::string& words,
                               const std::string& limit = "-v 150000") {
    const Folder folder;
    folder.write("big.yaml", scenario);
    EXPECT_THAT(folder.run("ulimit " + limit + "; flitwave run big.yaml"),
                testing::FieldsAre(2, "", testing::HasSubstr(words)))
        << scenario;
  }
};

TEST_F(MemoryLimit, NamesAFabricThatDoesNotFit) {
  for (const std::string kind :
       {"dragonfly, routers_per_group: 128, global_links: 128, groups: 2048", "slim_fly, q: 167",
        "butterfly, degree: 256, dimensions: 2", "fat_tree, degree: 128, levels: 3",
        "wrapped_butterfly, degree: 127, dimensions: 2",
        "shuffle_exchange, dimensions: 18, terminals_per_router: 200"})
    expect_too_large("topology: {kind: " + kind + "}", "topology: this fabric needs at least");
  expect_too_large("topology: {kind: hyperx, shape: [64, 64, 64]}\nfaults: {random_links: 1}",
                   "topology: this fabric needs at least");
  expect_too_large("topology: {kind: hypercube, dimensions: 14}", "the limit here is 154 MB", "-d 150000");
}

TEST_F(MemoryLimit, CountsTablesOfRoutes) {
  expect_too_large("topology: {kind: shuffle_exchange, dimensions: 14}", "a table of routes needs 1.1 GB");
  // The table takes 67 MB and the switches 120 MB, so each would fit alone.
  expect_too_large("topology: {kind: shuffle_exchange, dimensions: 12}\nrouter: {vcs: 16, buffer_flits: 32}",
                   "topology: this fabric needs at least");
}

TEST_F(MemoryLimit, CountsWhatACollectiveHolds) {
  for (const std::string traffic :
       {"all_to_all, algorithm: unscheduled", "dispersal, message_bytes: 65536"}) {
    expect_too_large("topology: {kind: hypercube, dimensions: 11}\ntraffic: {collective: " + traffic + "}",
                     "traffic: this collective needs at least");
  }
}

/// As when a destructor throws.
template <class Error>
[[noreturn]] void terminate_with(const Error& error) {
  try {
    throw error;
  } catch (const Error&) {
    std::terminate();
  }
}

TEST(OutOfMemory, IsKnownWhereItCannotBeCaught) {
  const Folder folder;
  const auto run = [&](std::size_t index) -> std::string {
    if (index == 0) terminate_with(std::bad_alloc());
    if (index == 1) terminate_with(std::logic_error("something else"));
    const OutputFile unfinished(folder.path() / "r.json");
    on_uncaught_out_of_memory([] {
      OutputFile::remove_all_unfinished();
      std::_Exit(7);
    });
    terminate_with(std::bad_alloc());
  };
  std::vector<std::string> ends;
  const auto note = [&](std::size_t /*index*/, const JobResult& result) { ends.push_back(result.text); };
  run_in_processes({.count = 3, .run = run, .ended = note}, 1);
  EXPECT_THAT(ends, testing::ElementsAre("out of memory", testing::HasSubstr("signal 6"),
                                         testing::HasSubstr("code 7")));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(OutOfMemory, IsKnownAfterTheKernelHasPassedItOn) {
  struct Greedy : sc_core::sc_module {
    SC_CTOR(Greedy) { SC_METHOD(allocate); }
    void allocate() { throw std::bad_alloc(); }  // NOLINT(readability-convert-member-functions-to-static)
  };
  const Greedy greedy("greedy");
  EXPECT_THAT([] { sc_core::sc_start(); }, testing::Throws<std::exception>(testing::Truly(is_out_of_memory)));
  EXPECT_FALSE(is_out_of_memory(InputError("cannot read std::bad_alloc")));
}

}  // namespace
}  // namespace flitwave::memory_test
