// A scenario, read and checked. This is the one reader that every command uses.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/models/steps/steps.hpp"
#include "flitwave/models/traffic/flow.hpp"
#include "flitwave/tb/collective/collective.hpp"
#include "flitwave/tb/scenario/expectation.hpp"
#include "flitwave/tb/stats/scale.hpp"

namespace flitwave {

class AllToAll;
class Faults;
struct Document;
struct JobPlan;
struct PluginRegistry;
struct Trace;

inline constexpr int kScenarioFormat = 1;

/// The most that any count of cycles or packets in a scenario may be.
inline constexpr std::int64_t kMaxCount = 1'000'000'000'000;

/// The models that can run a scenario, and the command of each.
enum class Model : std::uint8_t { hardware, steps };
inline constexpr std::array<Named<Model>, 2> kModelCommands{
    {{"run", Model::hardware}, {"steps", Model::steps}}};

/// Asks for whichever model the scenario is written for.
inline constexpr std::optional<Model> kOwnModel;

/// How long steady traffic runs. A length without a value is `auto`: the run finds it.
struct RunParams {
  std::optional<Cycle> warmup;
  std::optional<Cycle> measure;
  std::optional<Cycle> max_cycles;  // the cap on that search
  double precision = 0.02;          // the mean latency's confidence interval, as a share of the mean
  bool drain = true;
};

/// What a waveform of the run holds.
struct WaveParams {
  std::vector<RouterId> routers;  // if empty, the program chooses
  Cycle from = 0;
  Cycle to = kNever;  // inclusive
};

struct Scenario {
  Model model = Model::hardware;  // the model that it was read and checked for
  Scale scale;
  FabricParams fabric;
  std::shared_ptr<const Faults> faults;  // if there are any
  Traffic traffic;
  std::shared_ptr<const Trace> trace;  // if the traffic is a trace
  std::shared_ptr<const JobPlan> job;  // if it is a job, from a file or a collective
  StartCollective collective;          // if it is a broadcast or a dispersal, which are not jobs
  double collective_bytes = 0;         // the memory that the collective takes at its start
  TrafficClassId workload_class = 0;   // of a job or a collective, all of whose packets have one class
  RunParams run;
  WaveParams waves;
  StepParams steps;
  std::vector<Expectation> expectations;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;  // its own, then those that it extends, then those that it names
  std::filesystem::path traffic_file;        // the one among them that is a trace or a job
  Json resolved;                             // with every default filled in; itself a scenario

  std::shared_ptr<const PluginRegistry> plugins;  // if there are any
  /// These are kept alive here, as `fabric` only points to them.
  std::vector<std::shared_ptr<const std::function<MakeAllocator>>> plugin_allocators;

  /// Plans an all-to-all on the topology, as `schedule:` asks. Throws InputError.
  std::function<std::shared_ptr<const AllToAll>()> plan_schedule;

  const Topology& topology() const { return fabric.routing->topology(); }
};

/// Each setting is KEY=VALUE. Throws InputError, naming the place and the cause.
Scenario load_scenario(const std::filesystem::path& path, std::span<const std::string> settings = {},
                       std::optional<Model> model = Model::hardware);

/// The same for text that stands for the file at `path`.
Scenario parse_scenario(const std::string& text, const std::filesystem::path& path,
                        std::span<const std::string> settings = {},
                        std::optional<Model> model = Model::hardware);

/// The same for a document that is already assembled.
Scenario read_scenario(Document document, std::optional<Model> model);

/// The step model if the scenario has a `steps:` section, or expects a result that only that model gives.
Model own_model(const std::string& text, const std::filesystem::path& path,
                std::span<const std::string> settings);

}  // namespace flitwave
