#include "flitwave/tb/import/booksim_import.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include "flitwave/models/analysis/deadlock_proof.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {
namespace {

/// Sections and lists of maps or lists take a line per entry, and everything else one line.
void emit(YAML::Emitter& yaml, const Json& json, unsigned depth) {
  if (!json.is_structured()) {
    yaml << json_word(json);
    return;
  }
  const bool block = json.is_object() ? depth < 2 : !json.empty() && json.front().is_structured();
  yaml << (block ? YAML::Block : YAML::Flow) << (json.is_object() ? YAML::BeginMap : YAML::BeginSeq);
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object()) yaml << item.key();
    emit(yaml, *item, depth + 1);
  }
  yaml << (json.is_object() ? YAML::EndMap : YAML::EndSeq);
}

std::string yaml_text(const Json& scenario) {
  YAML::Emitter yaml;
  emit(yaml, scenario, 0);
  return fmt::format("{}\n", yaml.c_str());
}

/// What we print must load. BookSim runs a table of routes whether or not it can deadlock, so the scenario
/// says so if it can.
void check_by_loading(const BookSimConfig& config, Json& scenario) {
  const bool has_table = scenario["routing"]["algorithm"] == "table";
  std::vector<std::string> settings;
  if (has_table) settings.emplace_back("routing.allow_deadlock=true");
  if (scenario["router"].contains("speedup")) settings.emplace_back("router.speedup=1");  // checked below
  const Scenario loaded =
      parse_scenario(yaml_text(scenario), fmt::format("{}, as imported", config.file_name()), settings);
  if (const Port radix = loaded.topology().radix(); scenario["router"].value("speedup", 1.0) > radix)
    config.refuse("internal_speedup",
                  fmt::format("the limit is a router's number of ports, which is {}", radix));
  if (!has_table || dependency_cycle(*loaded.fabric.routing).empty()) return;
  config.note("routing_function",
              "these routes can wait for each other in a ring, so as in BookSim they may deadlock");
  scenario["routing"]["allow_deadlock"] = true;
}

}  // namespace

ImportedScenario import_booksim(std::string_view text, const std::string& file_name) {
  ImportedScenario imported;
  const BookSimConfig config(text, file_name, imported.notes);
  BookSimNetwork network = import_network(config);
  Json router = import_router(config);
  const BookSimTraffic traffic = import_traffic(config, network);
  router.update(traffic.router_keys);
  Json scenario{{"format", kScenarioFormat},   {"topology", std::move(network.section)},
                {"router", std::move(router)}, {"routing", std::move(network.routing)},
                {"traffic", traffic.section},  {"run", import_run(config)}};
  if (traffic.may_deadlock) scenario["routing"]["allow_deadlock"] = true;
  check_by_loading(config, scenario);

  imported.yaml = "# Imported from a BookSim 2 configuration, with BookSim's defaults and units applied.\n";
  for (const std::string& note : imported.notes) imported.yaml += fmt::format("# Note: {}.\n", note);
  imported.yaml += yaml_text(scenario);
  return imported;
}

}  // namespace flitwave
