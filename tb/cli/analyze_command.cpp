#include <fmt/format.h>

#include "flitwave/models/topology/faults.hpp"
#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

std::optional<RouterId> router_named(const std::optional<std::string>& text, RouterId routers) {
  if (!text) return std::nullopt;
  const std::int64_t id = parse_integer(*text).value_or(-1);
  if (id < 0 || id >= routers) {
    throw InputError(
        fmt::format("--routes: expected a router from 0 to {}, found {}", routers - 1, excerpt(*text)));
  }
  return static_cast<RouterId>(id);
}

}  // namespace

ExitCode analyze_command(const AnalyzeOptions& options) {
  const Scenario scenario = load_with_warnings(options);
  const std::optional<RouterId> routes_of = router_named(options.routes, scenario.topology().routers());
  Outputs::check_paths(options, scenario);

  Json analysis = analyze(scenario.fabric, scenario.traffic, routes_of);
  if (scenario.faults)
    analysis["faults"] = {{"links", scenario.faults->links()},
                          {"routers", scenario.faults->routers()},
                          {"reroute", scenario.resolved["faults"]["reroute"]}};
  if (const Scale& scale = scenario.scale; scale.real) {
    analysis["physical"] = {{"zero_load_latency_ns", scaled(analysis["zero_load_latency"], scale.clock_ns())},
                            {"ideal_throughput_gbps", scaled(analysis["ideal_throughput"], scale.line_gbps)}};
  }
  Json json = result_header(scenario.resolved);
  json.update(analysis);
  handle_signals();
  Outputs(options, scenario).finish(json, analysis_text(analysis));
  return kExitOk;
}

}  // namespace flitwave
