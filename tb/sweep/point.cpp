#include "flitwave/tb/sweep/point.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/sim/step_run.hpp"

namespace flitwave {
namespace {

/// Stops a run once the latencies so far add up to more than the limit allows for all its measured packets.
/// It therefore never stops one that would have met the limit.
class LatencyBudget final : public Watcher {
 public:
  LatencyBudget(const Scenario& scenario, double limit)
      : earliest_(scenario.run.warmup + (scenario.run.measure + 4) / 5),
        left_(limit == 0 ? -1 : limit * measured_packets(scenario)) {}

  bool spent() const { return spent_; }

 private:
  static double measured_packets(const Scenario& scenario) {
    if (scenario.traffic.has_replies()) return std::numeric_limits<double>::infinity();  // not known ahead
    const Window window{scenario.run.warmup, scenario.run.warmup + scenario.run.measure};
    Tally tally;
    make_flow_workload(scenario.traffic, scenario.topology().terminals(), scenario.fabric.seed, window.until)
        ->count_undrawn(window, {&tally, 1});
    return static_cast<double>(tally.packets);
  }

  void packet_delivered(const Packet& packet, bool measured, Cycle now) override {
    if (measured) left_ -= static_cast<double>(now - packet.message.created);
  }

  bool wants_to_stop(Cycle next) override { return spent_ = left_ < 0 && next >= earliest_; }

  Cycle earliest_;  // leaves enough of the window to measure throughput
  double left_;
  bool spent_ = false;
};

void add_scalars(const Json& json, const std::string& prefix, Json& row) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_object()) add_scalars(value, prefix + key + '.', row);
    if (value.is_primitive()) row[prefix + key] = value;
  }
}

Json reason_for(const Results& results) {
  if (const std::optional<Fault>& fault = results.fault) {
    return fmt::format("{} at router {}, port {}, cycle {}: {}", check_name(fault->check), fault->at.router,
                       fault->at.port, fault->cycle, check_meaning(fault->check));
  }
  if (results.deadlock) {
    return fmt::format("deadlock since about cycle {}, with {} VCs stuck", results.deadlock->since,
                       results.deadlock->stuck_vcs);
  }
  return results.status == Status::saturated ? Json("the fabric cannot carry this load") : Json();
}

/// Figures per packet would count only the packets that were quick, so they go.
void mark_abandoned(double limit, Json& row) {
  row["status"] = "saturated";
  row["reason"] = limit == 0 ? "cut short: the load is beyond saturation"
                             : fmt::format("cut short: mean latency was sure to pass {:.1f} cycles", limit);
  for (const auto& [key, value] : row.items()) {
    for (const char* part : {"latency.", "round_trip.", "hops.", "detours.", "slowest_packet"}) {
      if (key.starts_with(part)) value = nullptr;
    }
  }
}

Json row_of_results(Json judged, const Json& reason) {
  if (stop_requested()) return failed_row("crashed", "stopped by a signal sent to it alone");
  for (const char* key : {"format", "version", "scenario", "deadlock", "check"}) judged.erase(key);
  Json row{{"status", nullptr}, {"reason", reason}};
  add_scalars(judged, "", row);
  return row;
}

Json simulate_here(const Point& point) {
  const Scenario scenario = parse_scenario(point.scenario, "point", {}, kOwnModel);
  if (scenario.model == Model::steps) {
    const Json judged = judged_steps(scenario);
    return row_of_results(judged, judged["status"] == "deadlock" ? Json(step_deadlock_text(judged)) : Json());
  }
  std::optional<LatencyBudget> budget;
  std::vector<Watcher*> watchers;
  if (point.latency_limit) watchers.push_back(&budget.emplace(scenario, *point.latency_limit));
  const Results results = Simulation::elaborate(scenario).run(watchers);
  Json row = row_of_results(judged_results(scenario, results), reason_for(results));
  if (stop_requested()) return row;
  row["buffer_bits"] = hardware_cost(scenario.fabric)["buffer_bits"];
  if (budget && budget->spent()) mark_abandoned(*point.latency_limit, row);
  return row;
}

}  // namespace

std::string at_load(const std::string& scenario, double load) {
  Json json = Json::parse(scenario);
  json["traffic"]["load"] = load;
  return json_line(json);
}

std::optional<Json> simulate_point(const Point& point) {
  const auto run = [&](std::size_t /*index*/) {
    try {
      return json_line(simulate_here(point));
    } catch (const InputError& error) {
      return json_line(failed_row("invalid", error.what()));
    }
  };
  JobResult result;
  run_in_processes(
      {.count = 1, .run = run, .ended = [&](std::size_t /*index*/, const JobResult& end) { result = end; }},
      1);
  if (stop_requested()) return std::nullopt;
  return result.end == JobResult::End::returned ? Json::parse(result.text)
                                                : failed_row("crashed", result.text);
}

Json failed_row(const std::string& status, const std::string& reason) {
  return {{"status", status}, {"reason", reason}};
}

}  // namespace flitwave
