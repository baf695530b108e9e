// SystemC elaborates once per process, so each test needs its own. CTest runs them one at a time; run
// directly, this program forks for each test that the filter selects.
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <systemc>
#include <unistd.h>

// The kernel's library refers to this, though our own main never calls it.
int sc_main(int /*argc*/, char** /*argv*/) { return EXIT_FAILURE; }

namespace {

class ProcessPerTest : public testing::EmptyTestEventListener {
  void OnTestIterationStart(const testing::UnitTest& tests, int /*iteration*/) override {
    if (tests.test_to_run_count() <= 1) return;
    std::vector<std::string> failed;
    for (int suite = 0; suite < tests.total_test_suite_count(); ++suite) {
      for (int index = 0; index < tests.GetTestSuite(suite)->total_test_count(); ++index) {
        const testing::TestInfo& test = *tests.GetTestSuite(suite)->GetTestInfo(index);
        const std::string name = std::string(test.test_suite_name()) + "." + test.name();
        if (test.should_run() && !passes_alone(name)) failed.push_back(name);
      }
    }
    for (const std::string& name : failed) std::cout << "FAILED " << name << '\n';
    std::cout << tests.test_to_run_count() - failed.size() << " passed, " << failed.size() << " failed"
              << std::endl;
    std::_Exit(failed.empty() ? EXIT_SUCCESS : EXIT_FAILURE);
  }

  static bool passes_alone(const std::string& name) {
    std::cout.flush();
    const pid_t child = fork();
    if (child == 0) {
      execl("/proc/self/exe", "flitwave_tests", ("--gtest_filter=" + name).c_str(), "--gtest_brief=1",
            nullptr);
      std::_Exit(EXIT_FAILURE);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DISPLAY | sc_core::SC_ABORT);
  testing::UnitTest::GetInstance()->listeners().Append(new ProcessPerTest);
  return RUN_ALL_TESTS();
}
