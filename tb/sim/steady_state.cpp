#include "flitwave/tb/sim/steady_state.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "flitwave/hw/fabric/footprint.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// A difference of so many standard deviations is taken to be real.
constexpr double kDeviations = 3.5;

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

double real(std::uint64_t count) { return static_cast<double>(count); }

/// The flits that tend to arrive together, which set the noise in a count of flits.
double clump_flits(const Flow& flow) {
  const double packet = std::max(flow.lengths.longest(), flow.reply ? flow.reply->flits : 0);
  if (!flow.burst) return packet;
  const double off_share = 1 - flow.burst->duty();
  const double burst_flits = flow.load / flow.burst->duty() * flow.burst->on_cycles;
  return packet + 2 * burst_flits * off_share * off_share;
}

double largest_clump(const Traffic& traffic) {
  return clump_flits(*std::ranges::max_element(traffic.flows, {}, clump_flits));
}

Cycle fill_time_of(const Traffic& traffic, Cycle one_way) {
  Cycle longest = one_way;
  for (const Flow& flow : traffic.flows) {
    if (flow.reply) longest = std::max(longest, 2 * one_way + flow.reply->delay);
  }
  return longest;
}

std::string flow_name(const std::string& name) { return name.empty() ? "all traffic" : "flow " + name; }

std::string link_name(const LinkStats& link) {
  return fmt::format("the link from router {} to {}", link.from.router, link.to);
}

const LinkStats* busiest_link(const Results& results) {
  const std::vector<LinkStats>& links = results.hardware.links;
  const auto busy_cycles = [](const LinkStats& link) { return real(link.flits) / link.rate; };
  return links.empty() ? nullptr : &*std::ranges::max_element(links, {}, busy_cycles);
}

}  // namespace

SteadyState::SteadyState(const Scenario& scenario, std::optional<Bottleneck> bottleneck)
    : scenario_(scenario),
      lone_latency_(lone_latency_bound(scenario.fabric)),
      fill_time_(fill_time_of(scenario.traffic, lone_latency_)),
      clump_flits_(largest_clump(scenario.traffic)),
      adaptive_(scenario.fabric.routing->traits().adaptive() || scenario.fabric.router.traits().deflects),
      bottleneck_(std::move(bottleneck)) {}

double SteadyState::noise(double flits) const { return std::sqrt(clump_flits_ * flits); }

std::optional<std::string> SteadyState::overload(const Results& results, const Backlog& backlog) const {
  // Adaptive routing lets queues grow for a long time before it turns away from them, so there only growth
  // that has reached the sources is proof.
  std::optional<std::string> growing =
      growth(results, backlog, adaptive_ ? Counting::at_sources : Counting::everywhere);
  if (bottleneck_ && bottleneck_->overloaded()) {
    return fmt::format("{} is offered {:.4g}% of its capacity{}{}", bottleneck_->name,
                       100 * bottleneck_->utilisation, growing ? ", and " : "", growing.value_or(""));
  }
  return growing;
}

/// A queue that is served exactly as fast as it fills is a random walk, whose mean grows by less than one
/// standard deviation of its arrivals. A backlog of n queues is overloaded if it outgrows n such walks.
std::optional<std::string> SteadyState::growth(const Results& results, const Backlog& backlog,
                                               Counting where) const {
  const auto cycles = static_cast<double>(results.window.cycles());
  const double filling_share =
      static_cast<double>(std::max<Cycle>(fill_time_ - results.window.from, 0)) / cycles;
  std::optional<std::string> found;
  double clearest = 1;
  const auto consider = [&](double arrived, double grown, double queues, const auto& name) {
    const double beyond_filling = grown - (where == Counting::everywhere ? filling_share * arrived : 0);
    const double limit = (std::sqrt(queues) + kDeviations) * noise(arrived);
    if (beyond_filling <= clearest * limit) return;
    clearest = beyond_filling / limit;
    const double rate = grown / cycles;
    found = fmt::format("the backlog of {} grows by {} flits a cycle", name(),
                        rate < 99 ? fmt::format("{:.2g}", rate) : grouped(std::llround(rate)));
  };
  const auto consider_account = [&](const Backlog::Account& account, double queues, const auto& name) {
    const std::uint64_t left = where == Counting::everywhere ? account.finished : account.started;
    consider(real(account.created), real(account.created) - real(left), queues, name);
  };
  for (std::size_t flow = 0; flow < backlog.flows.size(); ++flow) {
    const TrafficStats& stats = results.flows.empty() ? results.all : results.flows[flow];
    consider_account(backlog.flows[flow], real(stats.sources), [&] { return flow_name(stats.name); });
  }
  for (TerminalId id = 0; id < backlog.sources.size(); ++id) {
    consider_account(backlog.sources[id], 1, [&] { return fmt::format("traffic from terminal {}", id); });
    consider_account(backlog.destinations[id], 1, [&] { return fmt::format("traffic to terminal {}", id); });
  }
  if (where == Counting::at_sources) return found;
  for (const LinkStats& link : results.hardware.links) {
    // On a long link, what piles up at the far end may have been sent before the window.
    const auto grown = static_cast<double>(link.buffers.growth);
    consider(std::max(real(link.flits), grown), grown, 1, [&] { return link_name(link); });
  }
  return found;
}

std::optional<Doubt> SteadyState::doubt(const Results& results, const Backlog& backlog) const {
  if (std::ranges::all_of(scenario_.traffic.flows, [](const Flow& flow) { return flow.load == 0; }))
    return std::nullopt;
  if (auto reason = growth(results, backlog, Counting::everywhere))
    return Doubt{"the fabric was still filling: " + *reason, true};
  if (auto reason = shortfall(backlog)) return Doubt{*reason, true};
  if (auto reason = too_brief(results)) return Doubt{*reason};
  if (auto reason = too_few_samples(results)) return Doubt{*reason};
  if (const std::uint64_t late = results.all.undelivered(); late > 0 && scenario_.run.drain)
    return Doubt{fmt::format("the drain ended with {} on the way", counted(late, "measured packet"))};
  if (auto found = unsteady_latency(results.all)) return found;
  for (const TrafficStats& flow : results.flows) {
    if (auto found = unsteady_latency(flow)) return found;
  }
  if (auto reason = maybe_full(results, backlog)) return Doubt{*reason};
  if (auto reason = slow_to_relax(results)) return Doubt{*reason};
  if (auto reason = imprecise(results)) return Doubt{*reason};
  return std::nullopt;
}

std::optional<std::string> SteadyState::shortfall(const Backlog& backlog) const {
  for (std::size_t flow = 0; flow < backlog.flows.size(); ++flow) {
    const double created = real(backlog.flows[flow].created);
    const double missing = created - real(backlog.flows[flow].finished);
    if (missing <= std::max(kTolerance * created, kDeviations * noise(created))) continue;
    return fmt::format("the fabric was still filling: the backlog of {} grew by {:.0f}% of what it offered",
                       flow_name(scenario_.traffic.flows[flow].name), 100 * missing / created);
  }
  return std::nullopt;
}

std::optional<std::string> SteadyState::too_brief(const Results& results) const {
  const auto cycles = static_cast<double>(results.window.cycles());
  for (const Flow& flow : scenario_.traffic.flows) {
    const double packet = std::max(flow.lengths.longest(), flow.reply ? flow.reply->flits : 0) /
                          scenario_.fabric.rates.slowest();
    const double burst = flow.burst ? flow.burst->on_cycles * (1 - flow.burst->duty()) : 0;
    if (flow.load == 0 || cycles >= kSpansPerWindow * std::max(packet, burst)) continue;
    return fmt::format("the window is shorter than {} of the {} of {}", kSpansPerWindow,
                       burst > packet ? "bursts" : "packets", flow_name(flow.name));
  }
  if (const Cycle wait = results.all.latency.max() - lone_latency_;
      kWaitsPerWindow * wait > results.window.cycles()) {
    return fmt::format("packet {} waited for at least {}, which is too much of the window",
                       results.all.slowest.value_or(0), counted(wait, "cycle"));
  }
  return std::nullopt;
}

/// A flow of rare long packets or bursts can delay everything else, yet send nothing in a whole window. It
/// delays the packets that share its links by about load * clump / 2 cycles, and if that would show in the
/// mean, an automatic window must be long enough to expect many of its clumps.
std::optional<std::string> SteadyState::too_few_samples(const Results& results) const {
  if (scenario_.run.measure) return std::nullopt;
  if (real(results.all.created.packets) < kClumpsPerWindow)
    return fmt::format("all traffic came to only {} in the window",
                       counted(results.all.created.packets, "packet"));
  if (results.all.latency.count() == 0) return std::nullopt;
  const double negligible = kNegligibleShare * scenario_.run.precision * results.all.latency.mean();
  for (const Flow& flow : scenario_.traffic.flows) {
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

std::optional<Doubt> SteadyState::unsteady_latency(const TrafficStats& stats) const {
  const BatchMeans& series = stats.latency.series();
  const std::optional<BatchMeans::Interval> interval = series.interval();
  if (!interval || stats.latency.count() < kFewestPacketsForATrend) return std::nullopt;

  // A run that can change its window does so for a small error in the mean of all traffic. Otherwise only a
  // large one counts. Flows need clearer evidence too, since among many some will drift by chance.
  const RunParams& run = scenario_.run;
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
std::optional<std::string> SteadyState::maybe_full(const Results& results, const Backlog& backlog) const {
  if (bottleneck_ ||
      std::ranges::all_of(scenario_.traffic.flows, [](const Flow& flow) { return flow.reply.has_value(); }))
    return std::nullopt;
  const auto cycles = static_cast<double>(results.window.cycles());
  const auto most_load = [&](std::uint64_t flits) {
    return (real(flits) + kDeviations * noise(real(flits))) / cycles;
  };
  const auto text = [](const std::string& name) {
    return fmt::format("the window is too short to tell whether {} is overloaded", name);
  };
  for (TerminalId id = 0; id < backlog.sources.size(); ++id) {
    const double received = most_load(backlog.destinations[id].created) / scenario_.fabric.receive_rate(id);
    if (std::max(most_load(backlog.sources[id].created) / scenario_.fabric.rates.terminals, received) >
        1 + kTolerance)
      return text(fmt::format("terminal {}", id));
  }
  // Adaptive routing fills some links on purpose. Otherwise a link was offered what it carried and what still
  // queues for it, and that queue is no longer than the longest wait.
  const LinkStats* const link = busiest_link(results);
  if (adaptive_ || link == nullptr || most_load(link->flits) < link->rate) return std::nullopt;
  const double queued = static_cast<double>(results.all.latency.max() - results.all.latency.min()) / cycles;
  return most_load(link->flits) / link->rate + queued > 1 + kTolerance ? std::optional(text(link_name(*link)))
                                                                       : std::nullopt;
}

/// A queue that is almost full can look steady for a long time before it first grows long. As a reflected
/// random walk, it forgets its start in 2 c u / (1 - u)^2 cycles, for clumps of c flits and a utilisation u.
std::optional<std::string> SteadyState::slow_to_relax(const Results& results) const {
  // Traffic that fills every slot of a link without ever queueing has no noise in its latency.
  const LatencyStats& latency = results.all.latency;
  const bool varies = latency.ci95() && *latency.ci95() > kNoiselessShare * latency.mean();
  if (scenario_.run.measure || !bottleneck_ || !varies) return std::nullopt;
  const double used = bottleneck_->utilisation;
  if (static_cast<double>(results.window.cycles()) * (1 - used) * (1 - used) >=
      kWaitsPerWindow * 2 * clump_flits_ / bottleneck_->rate * used)
    return std::nullopt;
  return fmt::format("{} is offered {:.4g}% of its capacity, so its queue takes longer to settle",
                     bottleneck_->name, 100 * used);
}

std::optional<std::string> SteadyState::imprecise(const Results& results) const {
  const LatencyStats& latency = results.all.latency;
  const std::optional<double> ci95 = latency.ci95();
  if (scenario_.run.measure || !ci95 || *ci95 <= scenario_.run.precision * latency.mean())
    return std::nullopt;
  return fmt::format("the mean latency of all traffic is known to {:.3g}%, and run.precision asks for {:g}%",
                     100 * *ci95 / latency.mean(), 100 * scenario_.run.precision);
}

}  // namespace flitwave
