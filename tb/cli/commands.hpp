// The program's commands, and the options that main.cpp parses for each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flitwave/tb/io/exit_code.hpp"
#include "flitwave/tb/io/process_pool.hpp"

namespace flitwave {

struct CommonOptions {
  std::vector<std::string> settings;
  std::optional<std::string> json;
};

/// The options of every command that takes one scenario.
struct ScenarioOptions : CommonOptions {
  std::string path;
};

/// The options of every command that sets designs side by side.
struct DesignOptions : CommonOptions {
  std::vector<std::string> paths;
  bool steps = false;
};

/// The folder of the RTL to run in lock step, which is empty for our own.
using TwinOption = std::optional<std::string>;

struct RunOptions : ScenarioOptions {
  TwinOption twin;
  std::optional<std::string> packets;
  std::optional<std::string> waves;
  std::optional<std::string> report;
};

struct AnalyzeOptions : ScenarioOptions {
  std::optional<std::string> routes;
};

struct ExplainOptions : ScenarioOptions {
  std::string packet;
  std::optional<std::string> waves;
};

struct RtlOptions : ScenarioOptions {
  std::string out;
};

struct CostOptions : ScenarioOptions {
  std::optional<std::string> liberty;
};

struct CompareOptions : DesignOptions {
  unsigned seeds = 10;
  std::optional<std::string> report;
  unsigned workers = usable_cores();
};

struct SweepOptions : DesignOptions {
  std::string out;
  std::vector<std::string> varied;
  bool saturation = false;
  bool cost = false;
  std::optional<std::string> liberty;
  std::optional<unsigned> workers;  // none: one for each core, or as many jobs as Slurm will run
  bool slurm = false;
  std::vector<std::string> sbatch;
};

struct RegressOptions {
  std::vector<std::string> paths;
  std::optional<std::string> junit;
  bool update = false;
  TwinOption twin;
  unsigned workers = usable_cores();
};

ExitCode run_command(const RunOptions& options);
ExitCode analyze_command(const AnalyzeOptions& options);
ExitCode explain_command(const ExplainOptions& options);
ExitCode steps_command(const ScenarioOptions& options);
ExitCode schedule_command(const ScenarioOptions& options);
ExitCode sweep_command(const SweepOptions& options);
ExitCode compare_command(const CompareOptions& options);
ExitCode rtl_command(const RtlOptions& options);
ExitCode cost_command(const CostOptions& options);
ExitCode regress_command(const RegressOptions& options);
ExitCode import_command(const std::string& config_path);

/// What a sweep's Slurm jobs run.
ExitCode sweep_task_command(const std::string& file);

}  // namespace flitwave
