#include <limits>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/memory.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/sections/durations.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/sections/schedule_reader.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"

namespace flitwave {
namespace {

constexpr std::array<Named<bool>, 2> kBuildOrders{{{"forward", false}, {"reverse", true}}};

void read_format(Section& root) {
  const std::optional<Value> format = root.take("format");
  if (format && parse_integer(format->node().text) != kScenarioFormat) {
    format->expected(fmt::format("{}, the scenario format that this version reads", kScenarioFormat));
  }
}

std::optional<Cycle> read_cycles_or_auto(Section& section, std::string_view key, Cycle least) {
  const std::optional<Value> value = section.take(key);
  if (!value || value->is_word("auto")) {
    section.record(key, "auto");
    return std::nullopt;
  }
  const Cycle cycles = parse_integer(value->node().text).value_or(-1);
  if (cycles < least || cycles > kMaxCount)
    value->expected(fmt::format("auto, or a whole number from {} to {}", least, grouped(kMaxCount)));
  return section.record(key, cycles);
}

/// A bare 2 could mean 2% or 200%, so only a bare number below 1 is taken, as a share.
double read_precision(Section& section, double fallback) {
  double percent = 100 * fallback;
  if (const std::optional<Value> value = section.take("precision")) {
    const std::string_view text = value->node().text;
    const bool has_sign = text.ends_with('%');
    percent = parse_number(trim(text.substr(0, text.size() - (has_sign ? 1 : 0)))).value_or(0) *
              (has_sign ? 1 : 100);
    if (percent <= 0 || percent >= 100)
      value->expected("a share of the mean above 0 and below 100%, such as 2%");
  }
  section.record("precision", fmt::format("{}%", percent));
  return percent / 100;
}

void read_run(Section& root, Scenario& scenario) {
  Section section = root.section("run", keys_of("run"));
  RunParams& run = scenario.run;
  scenario.fabric.seed =
      section.integer("seed", scenario.fabric.seed, 0, std::numeric_limits<std::int64_t>::max());
  run.warmup = read_cycles_or_auto(section, "warmup", 0);
  run.measure = read_cycles_or_auto(section, "measure", 1);
  run.precision = read_precision(section, run.precision);
  run.max_cycles = read_cycles_or_auto(section, "max_cycles", 1);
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
  return read_scenario(assemble_document(text, path, settings), model);
}

Scenario read_scenario(Document document, std::optional<Model> model) {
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
