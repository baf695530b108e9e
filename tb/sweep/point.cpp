#include "flitwave/tb/sweep/point.hpp"

#include <limits>

#include <fmt/format.h>

#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/sim/step_run.hpp"

namespace flitwave {
namespace {

/// Stops a run whose mean latency is past the limit. The budget is the limit times the packets in the window,
/// and each delivery spends its latency, so no run that would have met the limit is stopped. A window that is
/// not fixed is only a sample, so it gets twice the budget; the next gets none if its whole confidence
/// interval was above the limit.
class LatencyBudget final : public Watcher {
 public:
  LatencyBudget(const Scenario& scenario, double limit) : scenario_(scenario), limit_(limit) {}

  bool spent() const { return spent_; }

 private:
  void run_started(Window window, bool fixed) override { open(window, fixed ? limit_ : 2 * limit_); }

  void window_changed(const Results& given_up, Window next) override {
    const LatencyStats& latency = given_up.all.latency;
    const std::optional<double> ci95 = latency.ci95();
    open(next, ci95 && latency.mean() - *ci95 > limit_ ? 0 : 2 * limit_);
  }

  void open(Window window, double mean_latency) {
    earliest_stop_ = window.from + (window.cycles() + 4) / 5;
    left_ = mean_latency == 0 ? -1 : mean_latency * packets_in(window);
    window_ = window;
  }

  double packets_in(Window window) const {
    if (scenario_.traffic.has_replies()) return std::numeric_limits<double>::infinity();  // not known ahead
    double packets = 0;
    make_flow_workload(scenario_.traffic, scenario_.topology().terminals(), scenario_.fabric.seed,
                       window.until)
        ->for_each_waiting(window, [&](const Message& /*message*/) { ++packets; });
    return packets;
  }

  void packet_delivered(const Packet& packet, Cycle now) override {
    if (window_.contains(packet.message.created)) left_ -= static_cast<double>(now - packet.message.created);
  }

  bool wants_to_stop(Cycle next) override { return spent_ = left_ < 0 && next >= earliest_stop_; }

  const Scenario& scenario_;
  double limit_;
  Cycle earliest_stop_ = 0;  // a fifth of the way through the window, which is enough to measure throughput
  double left_ = 0;
  bool spent_ = false;
  Window window_;
};

Json reason_for(const Results& results) {
  if (const std::optional<FailedCheck>& failed = results.failed_check) {
    return fmt::format("{} at router {}, port {}, cycle {}: {}", check_name(failed->check), failed->at.router,
                       failed->at.port, failed->cycle, check_meaning(failed->check));
  }
  if (results.deadlock) {
    return fmt::format("deadlock since about cycle {}, with {} VCs stuck", results.deadlock->since,
                       results.deadlock->stuck_vcs);
  }
  return or_null(results.reason);
}

/// Marks the row of a run that was cut short. Its figures per packet are dropped, as they would count only
/// the quick packets.
void mark_cut_short(double limit, Json& row) {
  row["status"] = "saturated";
  row["reason"] = limit == 0 ? "cut short: the load is beyond saturation"
                             : fmt::format("cut short: mean latency was sure to pass {:.1f} cycles", limit);
  for (const auto& [key, value] : row.items()) {
    for (const char* part : {".latency.", ".latency_ns.", ".round_trip.", ".round_trip_ns.", ".hops.",
                             ".detours.", ".slowest_packet"}) {
      if (('.' + key).find(part) != std::string::npos) value = nullptr;
    }
  }
}

/// What `throughput.offered` would be if no source had to wait for replies.
double demanded_throughput(const Scenario& scenario) {
  const TerminalId terminals = scenario.topology().terminals();
  double flits = 0;
  for (const Flow& flow : scenario.traffic.flows) {
    const double replies = flow.reply ? flow.reply->flits / flow.lengths.mean() : 0;
    flits += flow.load * (1 + replies) * static_cast<double>(flow.source_count(terminals));
  }
  return flits / terminals;
}

Json row_of_results(Json judged, const Json& reason) {
  if (stop_requested()) return failed_row("crashed", "stopped by a signal sent to it alone");
  Json row{{"status", nullptr}, {"reason", nullptr}};
  row.update(scalar_results(std::move(judged)));
  row["reason"] = reason;
  return row;
}

}  // namespace

Scenario read_point(const std::string& scenario) { return parse_scenario(scenario, "point", {}, kOwnModel); }

Json simulate_row(const Scenario& scenario, std::optional<double> latency_limit) {
  if (scenario.model == Model::steps) {
    const Json judged = judged_steps(scenario);
    return row_of_results(judged, judged["status"] == "deadlock" ? Json(step_deadlock_text(judged)) : Json());
  }
  std::optional<LatencyBudget> budget;
  std::vector<Watcher*> watchers;
  if (latency_limit) watchers.push_back(&budget.emplace(scenario, *latency_limit));
  const Results results = Simulation::elaborate(scenario).run(watchers);
  Json row = row_of_results(judged_results(scenario, results), reason_for(results));
  if (stop_requested()) return row;
  row["buffer_bits"] = hardware_cost(scenario.fabric)["buffer_bits"];
  if (!scenario.traffic.finite()) row["throughput.demanded"] = demanded_throughput(scenario);
  if (budget && budget->spent()) mark_cut_short(*latency_limit, row);
  return row;
}

Json row_from(const JobResult& result) {
  if (result.end == JobResult::End::returned) return Json::parse(result.text);
  return failed_row(result.end == JobResult::End::refused ? "invalid" : "crashed", result.text);
}

std::optional<Json> simulate_point(const Point& point) {
  const auto run = [&](std::size_t /*index*/) {
    return json_line(simulate_row(read_point(point.scenario), point.latency_limit));
  };
  JobResult result;
  run_in_processes(
      {.count = 1, .run = run, .ended = [&](std::size_t /*index*/, const JobResult& end) { result = end; }},
      1);
  if (stop_requested()) return std::nullopt;
  return std::make_optional(row_from(result));
}

Json failed_row(const std::string& status, const std::string& reason) {
  return {{"status", status}, {"reason", reason}};
}

bool has_failed(const Json& row) {
  return row["status"] == "deadlock" || row["status"] == "check_failed" || row["status"] == "crashed";
}

std::vector<std::string> flows_of(const Json& row) {
  std::vector<std::string> flows;
  for (const auto& [key, value] : row.items()) {
    if (key.starts_with("flows.") && key.ends_with(".packets.created") && !value.is_null())
      flows.push_back(split(key, '.')[1]);  // a name has no dot
  }
  return flows;
}

std::optional<double> number_at(const Json& row, const std::string& key) {
  const auto found = row.find(key);
  return found != row.end() && found->is_number() ? std::optional(found->get<double>()) : std::nullopt;
}

}  // namespace flitwave
