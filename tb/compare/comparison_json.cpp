#include <algorithm>

#include "flitwave/tb/compare/comparison.hpp"
#include "flitwave/tb/compare/verdict.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave::compare {
namespace {

constexpr std::array kSideKeys{"a", "b"};

/// Lists of flows or classes are compared item by item, but a longer list, as of packets, is one value.
constexpr std::size_t kLongestListOpened = 64;

Json member(const Json& object, const std::string& key) {
  return object.is_object() ? object.value(key, Json()) : Json();
}

/// Keys are dotted as `--set` takes them. The seed is left out, since a trial gives both sides the same ones.
void add_differences(const std::string& key, const Json& a, const Json& b, Json& differences) {
  if (a == b || key == "run.seed") return;
  const std::string prefix = key.empty() ? "" : key + '.';
  if (a.is_array() && b.is_array() && a.size() == b.size() && a.size() <= kLongestListOpened &&
      a.front().is_object()) {
    for (std::size_t at = 0; at < a.size(); ++at)
      add_differences(prefix + std::to_string(at), a[at], b[at], differences);
  } else if ((a.is_object() || a.is_null()) && (b.is_object() || b.is_null())) {
    for (const auto& [name, value] : a.items())
      add_differences(prefix + name, value, member(b, name), differences);
    for (const auto& [name, value] : b.items()) {
      if (!a.contains(name)) add_differences(prefix + name, Json(), value, differences);
    }
  } else {
    differences.push_back({{"key", key}, {"a", a}, {"b", b}});
  }
}

Json metric_json(const Metric& metric, const Verdict& verdict) {
  Json json{{"a", or_null(metric.means[0])},
            {"b", or_null(metric.means[1])},
            {"difference", metric.difference ? Json(metric.difference->mean) : Json()},
            {"ci95", metric.difference ? Json(metric.difference->half_width) : Json()},
            {"differs", metric.differs()},
            {"finding", finding_on(metric, verdict)},
            {"title", metric.title},
            {"unit", metric.unit},
            {"shown", metric.shown}};
  for (const std::size_t side : {0, 1}) {
    Json& samples = json["by_seed"][kSideKeys[side]] = Json::array();
    for (const std::optional<double>& sample : metric.samples[side]) samples.push_back(or_null(sample));
  }
  return json;
}

Json design_json(const Side& side, const Trial& trial, const Scenario& scenario) {
  Json runs = Json::array();
  for (const Json& run : side.runs) {
    runs.push_back({{"seed", trial.seeds[runs.size()]},
                    {"status", run["status"]},
                    {"reason", run["reason"]},
                    {"fingerprint", member(run, "fingerprint")}});
  }
  return {{"name", side.name},
          {"terminals", scenario.topology().terminals()},
          {"routers", scenario.topology().routers()},
          {"buffer_bits", or_null(side.mean("buffer_bits"))},
          {"runs", runs},
          {"scenario", scenario.resolved}};
}

}  // namespace

Json comparison_json(const Trial& trial, std::span<const Scenario> scenarios, const std::string& command) {
  const std::vector<Metric> metrics = weigh(trial);
  const Verdict verdict = verdict_on(trial, metrics);
  Json json{{"format", kResultsFormat},
            {"version", program_version()},
            {"command", command},
            {"verdict",
             {{"outcome", verdict.outcome},
              {"headline", verdict.headline},
              {"metric", verdict.metric.empty() ? Json() : Json(verdict.metric)},
              {"notes", verdict.notes}}},
            {"seeds", trial.seeds},
            {"differences", Json::array()},
            {"metrics", Json::object()}};
  add_differences("", scenarios[0].resolved, scenarios[1].resolved, json["differences"]);
  for (const Metric& metric : metrics) json["metrics"][metric.key] = metric_json(metric, verdict);
  for (const std::size_t side : {0, 1})
    json["designs"][kSideKeys[side]] = design_json(trial.sides[side], trial, scenarios[side]);
  return json;
}

}  // namespace flitwave::compare
