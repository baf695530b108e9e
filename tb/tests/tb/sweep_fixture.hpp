// A folder with a small scenario, in which a test runs `flitwave sweep` as a user would.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "flitwave/tb/io/text.hpp"
#include "support/program.hpp"

namespace flitwave::sweep_test {

class Sweep : public testing::Test {
 protected:
  Sweep() {
    folder.write("s.yaml",
                 "topology: {kind: mesh, shape: [4]}\nrun: {warmup: 200, measure: 1000}\n"
                 "expect: {latency.mean: {max: 1}}\n");
  }

  /// With no Python, as drawing a report takes longer than these sweeps.
  ProgramRun run(const std::string& script, int exit_code = 0) const {
    ProgramRun result = folder.run("export FLITWAVE_PYTHON=/bin/false\n" + script);
    EXPECT_EQ(result.exit_code, exit_code) << script << '\n' << result.err;
    return result;
  }

  Json points(const std::string& out = "out") const { return folder.json(out + "/sweep.json")["points"]; }

  Json run_alone(const std::string& settings) const {
    return Json::parse(run("flitwave run s.yaml --json - --set expect=none " + settings).out);
  }

  /// Lines of shell that put slurm_mock.py in the place of Slurm's commands.
  static std::string mock_slurm() {
    return fmt::format(
        "mkdir -p bin; for tool in sbatch scontrol scancel; do ln -sf {} bin/$tool; done\n"
        "PATH=$PWD/bin:$PATH\n",
        shell_word(source_path("tb/tests/support/slurm_mock.py").string()));
  }

  Folder folder;
};

}  // namespace flitwave::sweep_test
