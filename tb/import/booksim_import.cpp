#include "flitwave/tb/import/booksim_import.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include "flitwave/tb/import/booksim_sections.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {
namespace {

/// Sections and lists of maps take a line per entry, and everything else one line.
void emit(YAML::Emitter& yaml, const Json& json, unsigned depth) {
  if (!json.is_structured()) {
    yaml << (json.is_string() ? json.get<std::string>() : json_line(json));
    return;
  }
  const bool block = json.is_object() ? depth < 2 : !json.empty() && json.front().is_object();
  yaml << (block ? YAML::Block : YAML::Flow) << (json.is_object() ? YAML::BeginMap : YAML::BeginSeq);
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object()) yaml << item.key();
    emit(yaml, *item, depth + 1);
  }
  yaml << (json.is_object() ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

ImportedScenario import_booksim(std::string_view text, const std::string& file_name) {
  ImportedScenario imported;
  const BookSimConfig config(text, file_name, imported.notes);
  // These are refused first, because they are the cause of other settings that would be refused.
  config.require_defaults({"classes", "use_read_write"});
  const BookSimNetwork network = import_topology(config);
  Json scenario{{"format", kScenarioFormat}, {"topology", network.section}};
  scenario["router"] = import_router(config);
  scenario["routing"] = import_routing(config, network);
  scenario["traffic"] = import_traffic(config, network);
  scenario["run"] = import_run(config);

  YAML::Emitter yaml;
  emit(yaml, scenario, 0);
  imported.yaml = "# Imported from a BookSim 2 configuration, with BookSim's defaults and units applied.\n";
  for (const std::string& note : imported.notes) imported.yaml += fmt::format("# Note: {}.\n", note);
  imported.yaml += fmt::format("{}\n", yaml.c_str());
  parse_scenario(imported.yaml, fmt::format("{}, as imported", file_name));  // what we print must load
  return imported;
}

}  // namespace flitwave
