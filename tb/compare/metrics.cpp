#include "flitwave/tb/compare/metrics.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave::compare {
namespace {

/// How a figure comes from a run, which decides its smallest step and whether saturation spoils it.
enum class Basis : std::uint8_t { finish, count, packet_mean, packet_rank, rate };

struct Quantity {
  const char* key;
  const char* title;
  std::string_view unit;
  Basis basis;
  Better better;
  const char* real_key = nullptr;  // under `physical`, if it is in cycles or flits
  bool per_flow = false;
};

constexpr std::string_view kCycles = "cycles";

constexpr auto kQuantities = std::to_array<Quantity>({
    {"makespan", "time to finish", kCycles, Basis::finish, Better::lower, "makespan_ns"},
    {"steps", "time to finish", "steps", Basis::finish, Better::lower},
    {"job.algorithm_gbps", "algorithm bandwidth", "Gb/s", Basis::rate, Better::higher},
    {"job.bus_gbps", "bus bandwidth", "Gb/s", Basis::rate, Better::higher},
    {"job.critical_path.computing", "computing on the critical path", kCycles, Basis::count, Better::neither,
     "critical_path_ns.computing"},
    {"job.critical_path.queueing", "queueing on the critical path", kCycles, Basis::count, Better::neither,
     "critical_path_ns.queueing"},
    {"job.critical_path.transfer", "transfer on the critical path", kCycles, Basis::count, Better::neither,
     "critical_path_ns.transfer"},
    {"max_link_load", "load on the busiest link", "packets", Basis::count, Better::lower},
    {"max_queue", "longest queue", "packets", Basis::count, Better::lower},
    {"latency.mean", "mean latency", kCycles, Basis::packet_mean, Better::lower, "latency_ns.mean", true},
    {"latency.p50", "median latency", kCycles, Basis::packet_rank, Better::lower, "latency_ns.p50"},
    {"latency.p99", "99th-percentile latency", kCycles, Basis::packet_rank, Better::lower, "latency_ns.p99",
     true},
    {"round_trip.mean", "mean round trip", kCycles, Basis::packet_mean, Better::lower, "round_trip_ns.mean",
     true},
    {"throughput.accepted", "throughput", "flits/terminal/cycle", Basis::rate, Better::higher,
     "throughput_gbps.accepted", true},
    {"hops.mean", "mean path length", "hops", Basis::packet_mean, Better::neither},
});

/// A quantity of all traffic or of one flow, in the model's units or in real ones.
struct Figure {
  const Quantity& quantity;
  std::string flow;
  bool real = false;

  std::string in_flow(const std::string& key) const { return flow.empty() ? key : flow_prefix(flow) + key; }
  std::string key() const { return in_flow(quantity.key); }

  double factor(const Side& side) const {
    return !real ? 1 : quantity.unit == kCycles ? side.scale.clock_ns() : side.scale.line_gbps;
  }
};

/// A flow that a saturated fabric still serves, as by its priority, has a latency that means something: its
/// packets all arrive, at the rate of their creation, and their latency does not drift.
bool keeps_up(const Figure& figure, const Json& run) {
  const auto number = [&](const char* key) { return number_at(run, figure.in_flow(key)).value_or(0); };
  return !figure.flow.empty() && number("packets.delivered") == number("packets.created") &&
         number("throughput.accepted") >= 0.99 * number("throughput.offered") &&
         number_at(run, figure.in_flow("latency.ci95")).value_or(number("latency.mean")) <
             0.1 * number("latency.mean");
}

/// Past saturation, a figure of the delivered packets depends on how long the run lasted.
bool spoilt_by_saturation(const Figure& figure, const Json& run) {
  const Basis basis = figure.quantity.basis;
  return run["status"] == "saturated" && (basis == Basis::packet_mean || basis == Basis::packet_rank) &&
         !keeps_up(figure, run);
}

/// One failed or saturated run rules out the whole side, because its other seeds are its luckier ones.
std::string obstacle_in(const Figure& figure, const Side& side) {
  if (std::ranges::any_of(side.runs, has_failed)) return "failed";
  if (!side.mean(figure.key())) return "lacks it";
  const auto spoilt = [&](const Json& run) { return spoilt_by_saturation(figure, run); };
  return std::ranges::any_of(side.runs, spoilt) ? "saturated" : "";
}

std::vector<std::optional<double>> samples_of(const Figure& figure, const Side& side) {
  std::vector<std::optional<double>> samples;
  for (const Json& run : side.runs) {
    std::optional<double>& sample = samples.emplace_back(number_at(run, figure.key()));
    if (run["status"] == "unsettled") sample.reset();
    if (sample && figure.real) sample = scaled(*sample, figure.factor(side)).get<double>();
  }
  return samples;
}

/// The least by which the figure can change from one run to another.
double step_of(const Figure& figure, const Side& side) {
  double step = 1;
  if (figure.quantity.basis == Basis::packet_mean) step /= *side.mean(figure.in_flow("packets.delivered"));
  if (figure.quantity.basis == Basis::rate)
    step = *side.mean(figure.key()) / std::max(*side.mean("cycles"), 1.0);
  return step * figure.factor(side);
}

std::vector<Pair> pairs_of(const Metric& metric) {
  const auto& [a, b] = metric.samples;
  std::vector<Pair> pairs;
  for (std::size_t seed = 0; seed < a.size(); ++seed) {
    if (a[seed] && b[seed]) pairs.push_back({*a[seed], *b[seed]});
  }
  return pairs;
}

/// Why the sides cannot be compared, given each one's `own` obstacle; empty if they can. That takes two pairs
/// at least, and more than half the seeds.
std::string obstacle_between(const Metric& metric, const std::array<std::string, 2>& own,
                             const Trial& trial) {
  if (own[0] == own[1] && !own[0].empty()) return "both " + own[0];
  for (const std::size_t side : {0, 1}) {
    if (!own[side].empty()) return fmt::format("{} {}", trial.sides[side].name, own[side]);
  }
  const std::size_t pairs = pairs_of(metric).size();
  if (pairs >= 2 && 2 * pairs > trial.seeds.size()) return "";
  return trial.sides[0].count("unsettled") + trial.sides[1].count("unsettled") > 0 ? "unsettled"
                                                                                   : "too few seeds";
}

/// Of a metric that can be compared, the mean is over the seeds that both sides have.
std::optional<double> side_mean(const Metric& metric, std::size_t side) {
  std::vector<double> values;
  for (std::size_t seed = 0; seed < metric.samples[side].size(); ++seed) {
    if (metric.samples[side][seed] && (metric.samples[1 - side][seed] || !metric.obstacle.empty()))
      values.push_back(*metric.samples[side][seed]);
  }
  return 2 * values.size() > metric.samples[side].size() ? std::optional(exact_mean(values)) : std::nullopt;
}

/// All but the difference, whose interval depends on how many metrics there are.
Metric measure(const Figure& figure, const Trial& trial) {
  const Quantity& quantity = figure.quantity;
  const std::string_view real_unit = quantity.unit == kCycles ? "ns" : "Gb/s per terminal";
  Metric metric{
      .key = figure.real ? figure.in_flow(fmt::format("physical.{}", quantity.real_key)) : figure.key(),
      .title = quantity.title + (figure.flow.empty() ? "" : " of flow " + figure.flow),
      .unit = std::string(figure.real ? real_unit : quantity.unit),
      .better = quantity.better,
      .ends_workload = quantity.basis == Basis::finish,
      .shown = quantity.real_key == nullptr || figure.real == trial.real_units()};
  std::array<std::string, 2> obstacles;
  for (const std::size_t side : {0, 1}) {
    obstacles[side] = obstacle_in(figure, trial.sides[side]);
    if (obstacles[side].empty()) metric.samples[side] = samples_of(figure, trial.sides[side]);
    metric.samples[side].resize(trial.seeds.size());
  }
  metric.obstacle = obstacle_between(metric, obstacles, trial);
  metric.means = {side_mean(metric, 0), side_mean(metric, 1)};
  return metric;
}

std::vector<Figure> figures_of(const Trial& trial) {
  std::vector<std::string> flows{""};
  for (const Side& side : trial.sides) {
    for (const Json& run : side.runs) {
      std::ranges::copy_if(flows_of(run), std::back_inserter(flows),
                           [&](const std::string& flow) { return std::ranges::count(flows, flow) == 0; });
    }
  }
  std::vector<Figure> figures;
  for (const std::string& flow : flows) {
    for (const Quantity& quantity : kQuantities) {
      const Figure figure{quantity, flow};
      if (!flow.empty() && !quantity.per_flow) continue;
      if (!trial.sides[0].mean(figure.key()) && !trial.sides[1].mean(figure.key())) continue;
      figures.push_back(figure);
      if (quantity.real_key != nullptr) figures.push_back({quantity, flow, true});
    }
  }
  return figures;
}

}  // namespace

std::vector<Metric> weigh(const Trial& trial) {
  const auto& [a, b] = trial.sides;
  const std::vector<Figure> figures = figures_of(trial);
  std::vector<Metric> metrics;
  std::size_t tests = 0;
  for (const Figure& figure : figures) {
    const bool repeats_a_test = figure.real && figure.factor(a) == figure.factor(b);
    if (metrics.emplace_back(measure(figure, trial)).obstacle.empty() && !repeats_a_test) ++tests;
  }
  const bool no_chance = trial.identical() || trial.deterministic();
  for (std::size_t at = 0; at < figures.size(); ++at) {
    if (!metrics[at].obstacle.empty()) continue;
    const Pair steps = no_chance ? Pair{} : Pair{step_of(figures[at], a), step_of(figures[at], b)};
    metrics[at].difference = paired_difference(pairs_of(metrics[at]), steps, tests);
  }
  return metrics;
}

}  // namespace flitwave::compare
