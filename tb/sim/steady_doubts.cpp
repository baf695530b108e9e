#include "flitwave/tb/sim/steady_doubts.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/sim/steady_overload.hpp"

namespace flitwave {
namespace {

/// An overload or an error of more than this share must not go unseen.
constexpr double kTolerance = 0.05;

/// An automatic window grows to bring an error below this share of the precision.
constexpr double kNegligibleShare = 0.25;

/// Correlated batches say nothing of the mean once their interval is wider than this share of it.
constexpr double kWidestInterval = 0.25;

/// A latency whose interval is below this share of it hardly varies from batch to batch.
constexpr double kNoiselessShare = 1e-3;

// The least that a window must hold.
constexpr double kClumpsPerWindow = 100;  // if it is automatic
constexpr double kSpansPerWindow = 10;    // of the longest packet or burst
constexpr Cycle kWaitsPerWindow = 4;      // of the longest wait, and of the bottleneck's time to relax
constexpr std::uint64_t kFewestPacketsForATrend = 200;

std::optional<std::string> shortfall(const SteadyState& steady, const Backlog& backlog) {
  for (std::size_t flow = 0; flow < backlog.flows.size(); ++flow) {
    const double created = real(backlog.flows[flow].created);
    const double missing = created - real(backlog.flows[flow].finished);
    if (missing <= std::max(kTolerance * created, kDeviations * steady.noise(created))) continue;
    return fmt::format("the fabric was still filling: the backlog of {} grew by {:.0f}% of what it offered",
                       flow_name(steady.scenario.traffic.flows[flow].name), 100 * missing / created);
  }
  return std::nullopt;
}

std::optional<std::string> too_brief(const SteadyState& steady, const Results& results) {
  const auto cycles = static_cast<double>(results.window.cycles());
  for (const Flow& flow : steady.scenario.traffic.flows) {
    const double packet = flow.longest_packet() / steady.scenario.fabric.rates.slowest();
    const double burst = flow.burst ? flow.burst->on_cycles * (1 - flow.burst->duty()) : 0;
    if (flow.load == 0 || cycles >= kSpansPerWindow * std::max(packet, burst)) continue;
    return fmt::format("the window is shorter than {} of the {} of {}", kSpansPerWindow,
                       burst > packet ? "bursts" : "packets", flow_name(flow.name));
  }
  if (const Cycle wait = results.all.latency.max() - steady.lone_latency;
      kWaitsPerWindow * wait > results.window.cycles()) {
    return fmt::format("packet {} waited for at least {}, which is too much of the window",
                       results.all.slowest.value_or(0), counted(wait, "cycle"));
  }
  return std::nullopt;
}

/// A flow of rare long packets or bursts can delay everything else, yet send nothing in a whole window. It
/// delays the packets that share its links by about load * clump / 2 cycles, and if that would show in the
/// mean, an automatic window must be long enough to expect many of its clumps.
std::optional<std::string> too_few_samples(const SteadyState& steady, const Results& results) {
  if (steady.scenario.run.measure) return std::nullopt;
  if (real(results.all.created.packets) < kClumpsPerWindow)
    return fmt::format("all traffic came to only {} in the window",
                       counted(results.all.created.packets, "packet"));
  if (results.all.latency.count() == 0) return std::nullopt;
  const double negligible = kNegligibleShare * steady.scenario.run.precision * results.all.latency.mean();
  for (const Flow& flow : steady.scenario.traffic.flows) {
    const auto moment = [&](int power) {
      return flow.lengths.mean_of([&](FlitCount flits) { return std::pow(flits, power); });
    };
    if (flow.load * (flow.burst ? clump_flits(flow) : moment(2) / moment(1)) / 2 <= negligible) continue;
    const double sources = real(flow.source_count(results.all.sources));
    const double flits = flow.load * sources * static_cast<double>(results.window.cycles());
    // In a mix of lengths, the long packets count for nearly all.
    const double packets = flits / moment(1) * moment(2) * moment(2) / moment(4);
    if (std::min(packets, flits / clump_flits(flow)) < kClumpsPerWindow)
      return fmt::format("the window holds too few of the long packets or bursts of {}",
                         flow_name(flow.name));
  }
  return std::nullopt;
}

std::optional<Doubt> unsteady_latency(const SteadyState& steady, const TrafficStats& stats) {
  const BatchMeans& series = stats.latency.series();
  const std::optional<BatchMeans::Interval> interval = series.interval();
  if (!interval || stats.latency.count() < kFewestPacketsForATrend) return std::nullopt;

  // A run that can change its window does so for a small error in the mean of all traffic. Otherwise only a
  // large one counts. Flows need clearer evidence too, since among many some will drift by chance.
  const RunParams& run = steady.scenario.run;
  const bool is_flow = !stats.name.empty();
  const bool strict = !run.measure && !is_flow;
  const double negligible = kNegligibleShare * run.precision;
  const double bias = series.initial_bias(is_flow ? 1.5 : 1) / series.mean();
  const double half_width = interval->half_width / series.mean();
  const bool covered = !interval->correlated && bias <= half_width && half_width <= run.precision;
  if (!covered && bias > (!strict ? kTolerance : run.warmup ? run.precision : negligible)) {
    return Doubt{
        fmt::format("the latency of {} was still changing: the window's start moves its mean by {:.2g}%",
                    flow_name(stats.name), 100 * bias),
        true};
  }
  if (!interval->correlated || half_width <= (strict ? negligible : kWidestInterval)) return std::nullopt;
  return Doubt{
      fmt::format("the latency of {} wanders too slowly for a window of this length", flow_name(stats.name))};
}

/// Without the analysis, a channel's load is known only from this window's sample, which may be a light one.
/// Sources that wait for replies cannot overload anything.
std::optional<std::string> maybe_full(const SteadyState& steady, const Results& results,
                                      const Backlog& backlog) {
  if (steady.bottleneck || std::ranges::all_of(steady.scenario.traffic.flows,
                                               [](const Flow& flow) { return flow.reply.has_value(); }))
    return std::nullopt;
  const auto cycles = static_cast<double>(results.window.cycles());
  const auto most_load = [&](std::uint64_t flits) {
    return (real(flits) + kDeviations * steady.noise(real(flits))) / cycles;
  };
  const auto text = [](const std::string& name) {
    return fmt::format("the window is too short to tell whether {} is overloaded", name);
  };
  for (TerminalId id = 0; id < backlog.sources.size(); ++id) {
    const double received =
        most_load(backlog.destinations[id].created) / steady.scenario.fabric.receive_rate(id);
    if (std::max(most_load(backlog.sources[id].created) / steady.scenario.fabric.rates.terminals, received) >
        1 + kTolerance)
      return text(fmt::format("terminal {}", id));
  }
  // Adaptive routing fills some links on purpose. Otherwise a link was offered what it carried and what still
  // queues for it, and that queue is no longer than the longest wait.
  const LinkStats* const link = busiest_of(results.hardware.links);
  if (steady.adaptive || link == nullptr || most_load(link->flits) < link->rate) return std::nullopt;
  const double queued = static_cast<double>(results.all.latency.max() - results.all.latency.min()) / cycles;
  return most_load(link->flits) / link->rate + queued > 1 + kTolerance ? std::optional(text(link_name(*link)))
                                                                       : std::nullopt;
}

/// A queue that is almost full can look steady for a long time before it first grows long. As a reflected
/// random walk, it forgets its start in 2 c u / (1 - u)^2 cycles, for clumps of c flits and a utilisation u.
std::optional<std::string> slow_to_relax(const SteadyState& steady, const Results& results) {
  // Traffic that fills every slot of a link without ever queueing has no noise in its latency.
  const LatencyStats& latency = results.all.latency;
  const bool varies = latency.ci95() && *latency.ci95() > kNoiselessShare * latency.mean();
  if (steady.scenario.run.measure || !steady.bottleneck || !varies) return std::nullopt;
  const double used = steady.bottleneck->utilisation;
  if (static_cast<double>(results.window.cycles()) * (1 - used) * (1 - used) >=
      kWaitsPerWindow * 2 * steady.largest_clump / steady.bottleneck->rate * used)
    return std::nullopt;
  return fmt::format("{} is offered {:.4g}% of its capacity, so its queue takes longer to settle",
                     steady.bottleneck->name, 100 * used);
}

std::optional<std::string> imprecise(const SteadyState& steady, const Results& results) {
  const LatencyStats& latency = results.all.latency;
  const std::optional<double> ci95 = latency.ci95();
  if (steady.scenario.run.measure || !ci95 || *ci95 <= steady.scenario.run.precision * latency.mean())
    return std::nullopt;
  return fmt::format("the mean latency of all traffic is known to {:.3g}%, and run.precision asks for {:g}%",
                     100 * *ci95 / latency.mean(), 100 * steady.scenario.run.precision);
}

}  // namespace

std::optional<Doubt> find_doubt(const SteadyState& steady, const Results& results, const Backlog& backlog) {
  if (std::ranges::all_of(steady.scenario.traffic.flows, [](const Flow& flow) { return flow.load == 0; }))
    return std::nullopt;
  if (auto reason = backlog_growth(steady, results, backlog, Counting::everywhere))
    return Doubt{"the fabric was still filling: " + *reason, true};
  if (auto reason = shortfall(steady, backlog)) return Doubt{*reason, true};
  if (auto reason = too_brief(steady, results)) return Doubt{*reason};
  if (auto reason = too_few_samples(steady, results)) return Doubt{*reason};
  if (const std::uint64_t late = results.all.undelivered(); late > 0 && steady.scenario.run.drain)
    return Doubt{fmt::format("the drain ended with {} on the way", counted(late, "measured packet"))};
  if (auto found = unsteady_latency(steady, results.all)) return found;
  for (const TrafficStats& flow : results.flows) {
    if (auto found = unsteady_latency(steady, flow)) return found;
  }
  if (auto reason = maybe_full(steady, results, backlog)) return Doubt{*reason};
  if (auto reason = slow_to_relax(steady, results)) return Doubt{*reason};
  if (auto reason = imprecise(steady, results)) return Doubt{*reason};
  return std::nullopt;
}

}  // namespace flitwave
