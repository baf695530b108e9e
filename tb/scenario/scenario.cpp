#include "flitwave/tb/scenario/scenario.hpp"

#include <limits>

#include <fmt/core.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/document.hpp"
#include "flitwave/tb/scenario/durations.hpp"
#include "flitwave/tb/scenario/memory.hpp"
#include "flitwave/tb/scenario/readers.hpp"
#include "flitwave/tb/scenario/schedule_reader.hpp"

namespace flitwave {
namespace {

constexpr std::array<Named<bool>, 2> kBuildOrders{{{"forward", false}, {"reverse", true}}};

void read_format(Section& root) {
  const std::optional<Value> format = root.take("format");
  if (format && parse_integer(format->node().text) != kScenarioFormat) {
    format->expected(fmt::format("{}, the scenario format that this version reads", kScenarioFormat));
  }
}

void read_run(Section& root, Scenario& scenario) {
  Section section = root.section("run", keys_of("run"));
  RunParams& run = scenario.run;
  scenario.fabric.seed =
      section.integer("seed", scenario.fabric.seed, 0, std::numeric_limits<std::int64_t>::max());
  run.warmup = section.integer("warmup", run.warmup, 0, kMaxCount);
  run.measure = section.integer("measure", run.measure, 1, kMaxCount);
  run.drain = section.flag("drain", run.drain);
  scenario.fabric.build_in_reverse = section.choice("build_order", kBuildOrders, false);
  root.record("run", section.resolved());
}

void read_waves(Section& root, const Topology& topology, WaveParams& waves) {
  if (!root.peek("waves")) return;
  Section section = root.section("waves", keys_of("waves"));
  if (const std::optional<Value> routers = section.take("routers")) {
    std::vector<bool> listed(topology.routers());
    for (const Value& item : routers->list("a list of routers, such as [0, 1]")) {
      const auto router = static_cast<RouterId>(item.integer(0, topology.routers() - 1));
      if (!listed[router]) waves.routers.push_back(router);
      listed[router] = true;
    }
    if (waves.routers.empty()) routers->expected("at least one router");
    section.record("routers", waves.routers);
  }
  waves.from = section.integer("from", waves.from, 0, kMaxCount);
  if (section.peek("to")) waves.to = section.integer("to", waves.to, waves.from, kMaxCount);
  root.record("waves", section.resolved());
}

}  // namespace

Scenario parse_scenario(const std::string& text, const std::filesystem::path& path,
                        std::span<const std::string> settings, std::optional<Model> model) {
  Document document = assemble_document(text, path, settings);
  Section root({document.root, ""}, keys_of(""));
  Scenario scenario;
  scenario.model = model.value_or(own_model(root));
  scenario.files = std::move(document.files);
  read_format(root);
  root.record("format", kScenarioFormat);
  if (const std::optional<Value> clock = root.take("clock")) scenario.clock_picoseconds = read_clock(*clock);
  root.record("clock", clock_text(scenario.clock_picoseconds));
  for (const char* key : {"topology", "router", "routing", "traffic"})
    root.record(key, nullptr);  // fixes their order

  const std::shared_ptr<const Topology> topology = read_topology(root, scenario);
  read_run(root, scenario);
  read_traffic(root, *topology, scenario);
  read_fabric(root, read_faults(root, topology, scenario), scenario);
  read_waves(root, *topology, scenario.waves);
  read_schedule(root);
  scenario.plan_schedule = [top = document.root, routing = scenario.fabric.routing] {
    Section sections({top, ""}, keys_of(""));
    refuse_receivers(sections, "a schedule, which is planned in unit steps");
    return plan_all_to_all(sections, routing->topology());
  };
  read_steps(root, scenario);
  refuse_oversized(root, scenario);
  if (scenario.model == Model::hardware) warn_of_shallow_buffers(scenario);
  read_expect(root, model, scenario);
  scenario.resolved = root.resolved();
  return scenario;
}

Scenario load_scenario(const std::filesystem::path& path, std::span<const std::string> settings,
                       std::optional<Model> model) {
  return parse_scenario(read_scenario_text(path), path, settings, model);
}

}  // namespace flitwave
