// Reads a scenario's sections, in the order in which they depend on each other.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/scenario/sections/plugin_reader.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/sections/units.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"

namespace flitwave {
namespace {

Keys top_keys() {
  return {"format",   "extends", "plugins",  "plugins_hash", "clock",   "units",
          "topology", "faults",  "router",   "routing",      "traffic", "receivers",
          "run",      "waves",   "schedule", "steps",        "expect"};
}

constexpr auto kSections = std::to_array<Named<ListKeys*>>({
    {"", top_keys},
    {"topology", topology_keys},
    {"router", router_keys},
    {"router.pipeline", pipeline_keys},
    {"router.classes.N", class_keys},
    {"routing", routing_keys},
    {"traffic", traffic_keys},
    {"traffic.flows.N", [] { return flow_keys() + Keys{"name"}; }},
    {"receivers.N", receiver_keys},
    {"run", run_keys},
    {"waves", wave_keys},
    {"schedule", schedule_keys},
    {"steps", step_keys},
    {"faults", fault_keys},
});

/// Records the choice that `auto` comes to, as the resolved scenario is all in cycles and flits.
Scale choose_units(Section& root) {
  constexpr std::array<Named<bool>, 2> kUnits{{{"cycles", false}, {"real", true}}};
  Scale scale = root.units().scale();
  if (const std::optional<Value> given = root.take_unless("units", "auto"))
    scale.real = given->choice(kUnits).value;
  root.record("units", name_of(kUnits, scale.real));
  return scale;
}

}  // namespace

Keys keys_of(std::string_view section) {
  return std::ranges::find(kSections, section, &Named<ListKeys*>::name)->value();
}

std::string home_of(std::string_view key) {
  std::vector<std::string> homes;
  for (const auto& [section, list_keys] : kSections) {
    if (std::ranges::count(list_keys(), key) == 0 || (section.ends_with(".N") && !homes.empty())) continue;
    homes.push_back(section.empty() ? fmt::format("{}, at the top level", key)
                                    : fmt::format("{}.{}", section, key));
  }
  return fmt::format("{}", fmt::join(homes, " or "));
}

std::filesystem::path add_input_file(const Value& name, std::string_view what, Scenario& scenario) {
  if (name.node().text.empty()) name.expected(what);
  return scenario.files.emplace_back(name.input_path());
}

Scenario parse_scenario(const std::string& text, const std::filesystem::path& path,
                        std::span<const std::string> settings, std::optional<Model> model) {
  return read_scenario(assemble_document(text, path, settings), model);
}

Scenario read_scenario(Document document, std::optional<Model> model) {
  Units units;
  Section root({document.root, ""}, keys_of(""), &units);
  Scenario scenario;
  scenario.model = model.value_or(own_model(root));
  scenario.files = std::move(document.files);
  if (const std::optional<Value> format = root.take("format")) {
    format->integer(kScenarioFormat, kScenarioFormat,
                    fmt::format("{}, the scenario format that this version reads", kScenarioFormat));
  }
  root.record("format", kScenarioFormat);
  read_plugins(root, scenario);
  read_clock_and_units(root);
  for (const char* key : {"units", "topology", "router", "routing", "traffic"})
    root.record(key, nullptr);  // reserves their places in the resolved scenario

  const std::shared_ptr<const Topology> topology = read_topology(root, scenario);
  read_run(root, scenario);
  peek_classes(root, scenario);
  read_traffic(root, *topology, scenario);
  read_fabric(root, read_faults(root, topology, scenario), scenario);
  read_waves(root, scenario);
  read_schedule(root);
  scenario.plan_schedule = [top = document.root, routing = scenario.fabric.routing,
                            rates = scenario.fabric.rates, plugins = scenario.plugins, units]() mutable {
    constexpr std::string_view kSchedule = "a schedule, which is planned in unit steps";
    Section sections({top, ""}, keys_of(""), &units);
    sections.use_plugins(plugins.get());
    refuse_receivers(sections, kSchedule);
    refuse_slow_links(sections, rates, kSchedule);
    return plan_all_to_all(sections, routing->topology());
  };
  read_steps(root, scenario);
  scenario.scale = choose_units(root);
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
