#pragma once

#include "flitwave/tb/cli/scenario_options.hpp"
#include "flitwave/tb/io/exit_code.hpp"
#include "flitwave/tb/io/process_pool.hpp"

namespace flitwave {

struct SweepOptions : ScenarioOptions {
  std::string out;
  std::vector<std::string> varied;
  bool saturation = false;
  bool steps = false;
  std::optional<unsigned> workers;  // none: one for each core, or as many jobs as Slurm will run
  bool slurm = false;
  std::vector<std::string> sbatch;
};

ExitCode sweep_command(const SweepOptions& options);

/// What a sweep's Slurm jobs run.
ExitCode sweep_task_command(const std::string& file);

}  // namespace flitwave
