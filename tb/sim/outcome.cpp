#include "flitwave/tb/sim/outcome.hpp"

#include <algorithm>

#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

void add_scalars(const Json& json, const std::string& prefix, Json& scalars) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_object()) add_scalars(value, prefix + key + '.', scalars);
    if (value.is_primitive()) scalars[prefix + key] = value;
  }
}

}  // namespace

Json judged_results(const Scenario& scenario, const Results& results) {
  Json json = results_json(results, scenario.resolved, scenario.scale);
  const auto is_of_links = [](const Expectation& each) { return each.key.starts_with("links."); };
  if (std::ranges::any_of(scenario.expectations, is_of_links)) json["links"] = links_json(results);
  json["expectations"] = judge(scenario.expectations, json);
  json.erase("links");
  return json;
}

Json scalar_results(Json judged) {
  for (const char* key : {"format", "version", "scenario", "deadlock", "check", "timeline"})
    judged.erase(key);
  Json scalars = Json::object();
  add_scalars(judged, "", scalars);
  return scalars;
}

ExitCode exit_code_of(const Json& judged) {
  const Json& status = judged["status"];
  const Json& verdicts = judged["expectations"];
  if (status == "interrupted") return kExitInterrupted;
  const auto held = [](const Json& verdict) { return verdict["held"].get<bool>(); };
  const bool asked_for = std::any_of(verdicts.begin(), verdicts.end(), [&](const Json& verdict) {
    return verdict["key"] == "status" && held(verdict);
  });
  if ((status == "deadlock" || status == "check_failed") && !asked_for) return kExitHardwareFailed;
  return std::all_of(verdicts.begin(), verdicts.end(), held) ? kExitOk : kExitExpectationFailed;
}

}  // namespace flitwave
