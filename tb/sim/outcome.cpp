#include "flitwave/tb/sim/outcome.hpp"

#include <algorithm>

#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {

Json judged_results(const Scenario& scenario, const Results& results) {
  Json json = results_json(results, scenario.resolved);
  json["bounds"] = cheap_bounds(scenario.fabric, scenario.traffic);
  json["expectations"] = judge(scenario.expectations, json);
  return json;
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
