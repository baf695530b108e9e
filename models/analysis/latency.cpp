#include "flitwave/models/analysis/latency.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "flitwave/models/core/pace.hpp"

namespace flitwave {
namespace {

Throttle throttle_of(const PacketTiming& timing, RouterId from, const Wire& wire) {
  return {timing.rates.of(from, wire), timing.output_credits(from, wire)};
}

}  // namespace

std::vector<Throttle> distinct_throttles(const Topology& topology, const PacketTiming& timing) {
  std::set<Throttle> throttles;
  topology.for_each_link(
      [&](Address from, const Wire& wire) { throttles.insert(throttle_of(timing, from.router, wire)); });
  throttles.erase(Throttle());
  return {throttles.begin(), throttles.end()};
}

LatencyTally::LatencyTally(const Topology& topology, const Wiring& wiring, const Demand& demand,
                           const PacketTiming& timing)
    : timing_(timing),
      kinds_(demand.kinds()),
      throttles_(distinct_throttles(topology, timing)),
      output_queue_(1, timing.output_queue),
      throttled_(!throttles_.empty() || output_queue_ != Throttle()) {
  if (!throttles_.empty()) {
    of_channel_.resize(wiring.channels());
    topology.for_each_link([&](Address from, const Wire& wire) {
      of_channel_[wiring.channel(from)] = throttle_of(timing, from.router, wire);
    });
  }
  for (const PacketLengths& lengths : kinds_) mean_flits_.push_back(lengths.mean());
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal) {
    const Address last = topology.ejection(terminal);
    const TerminalLinks& links = terminals_.emplace_back(TerminalLinks{
        topology.terminal_delay(terminal) + serialisation_delay(timing.rates.terminals),
        {timing.rates.terminals, timing.injection_credits(terminal)},
        {timing.receive_rate(terminal), timing.output_credits(last.router, topology.output(last))}});
    throttled_ |= links.injection != Throttle() || links.ejection != Throttle();
  }
}

PathMeans LatencyTally::paths_to_target(const RouteGraph& graph,
                                        std::span<const RouteGraph::Index> order) const {
  PathMeans paths = blank_paths(order.size());
  for (const RouteGraph::Index node : std::views::reverse(order)) {
    const std::span<double> path = paths[node];
    for (const RouteGraph::Step& step : graph.steps_from(node)) {
      const std::span<const double> rest = paths[step.to];
      const double routers_after = 1 + rest[PathMeans::kHops];
      path[PathMeans::kHops] += step.chance * routers_after;
      path[PathMeans::kDelay] += step.chance * (step.delay + rest[PathMeans::kDelay]);
      if (throttles_.empty()) continue;
      const Throttle& link = of_channel_[step.channel];
      path[PathMeans::kDelay] += step.chance * serialisation_delay(link.rate);
      for (std::size_t index = 0; index < throttles_.size(); ++index) {
        const std::span<const double> beyond = rest.subspan(PathMeans::columns_of(index));
        const std::span<double> whole = path.subspan(PathMeans::columns_of(index));
        const double is_last = link.at_least(throttles_[index]) ? 1 - beyond[PathMeans::kMet] : 0;
        whole[PathMeans::kMet] += step.chance * (beyond[PathMeans::kMet] + is_last);
        whole[PathMeans::kAfter] += step.chance * (beyond[PathMeans::kAfter] + is_last * routers_after);
        whole[PathMeans::kLinks] +=
            step.chance * (beyond[PathMeans::kLinks] + (link == throttles_[index] ? 1 : 0));
      }
    }
  }
  return paths;
}

void LatencyTally::join(std::span<const double> first, std::span<const double> second,
                        std::span<double> both) {
  for (std::size_t at = 0; at < both.size(); ++at) both[at] = first[at] + second[at];
  for (std::size_t at = PathMeans::columns_of(0); at < both.size(); at += 3) {
    const std::size_t met = at + PathMeans::kMet;
    const std::size_t after = at + PathMeans::kAfter;
    both[met] -= first[met] * second[met];
    both[after] = second[after] + (1 - second[met]) * (first[after] + first[met] * second[PathMeans::kHops]);
  }
}

/// The cycles by which one link would leave the tail behind the head at the destination.
double LatencyTally::lag_at(const Throttle& link, FlitCount later_flits, double routers_after,
                            double end_rate) const {
  // Each full window takes a credit loop, and the flits that are left go at the link's or the receiver's
  // rate.
  const auto [window, loop] = link.credits;
  const Cycle by_credits = loop == 0
                               ? 0
                               : later_flits / window * Cycle{loop} +
                                     cycles_to_take(later_flits % window, std::min(link.rate, end_rate));
  const bool is_made_up =
      timing_.store_and_forward && routers_after > 0;  // the next router waits for the tail
  const double by_rate = is_made_up ? 0
                                    : static_cast<double>(cycles_to_take(later_flits, link.rate)) -
                                          routers_after * (timing_.head_delay - timing_.body_delay);
  return std::max(static_cast<double>(by_credits), by_rate);
}

/// The mean of the largest lag on the path. Paths that meet a throttle are taken to meet all the likelier
/// ones too, which holds if they are alike, or if each throttle is tighter than the one before in every way.
double LatencyTally::tail_lag(FlitCount later_flits, const TerminalLinks& from, const TerminalLinks& to,
                              std::span<const double> path) {
  const double end_rate = to.ejection.rate;
  const double certain = std::max({lag_at(from.injection, later_flits, path[PathMeans::kHops] + 1, end_rate),
                                   lag_at(to.ejection, later_flits, 0, end_rate),
                                   lag_at(output_queue_, later_flits, 0, end_rate)});
  lags_met_.clear();
  for (std::size_t index = 0; index < throttles_.size(); ++index) {
    const std::span<const double> means = path.subspan(PathMeans::columns_of(index));
    const double chance = means[PathMeans::kMet];
    if (chance == 0) continue;
    const double lag = lag_at(throttles_[index], later_flits, means[PathMeans::kAfter] / chance, end_rate);
    if (lag > certain) lags_met_.emplace_back(lag, chance);
  }
  std::ranges::sort(lags_met_, std::greater());
  double mean = certain;
  double counted = 0;
  for (const auto& [lag, chance] : lags_met_) {
    mean += std::max(chance - counted, 0.0) * (lag - certain);
    counted = std::max(counted, chance);
  }
  return mean;
}

/// Under store-and-forward, the cycles that the head waits for the tail in all the routers.
double LatencyTally::forwarding_waits(FlitCount later_flits, std::span<const double> path) const {
  double waits = static_cast<double>(cycles_to_take(later_flits, timing_.rates.terminals)) +
                 path[PathMeans::kHops] * later_flits;
  for (std::size_t index = 0; index < throttles_.size(); ++index) {
    waits += path[PathMeans::columns_of(index) + PathMeans::kLinks] *
             static_cast<double>(cycles_to_take(later_flits, throttles_[index].rate) - later_flits);
  }
  return waits;
}

void LatencyTally::add(const Demand::Share& share, TerminalId to, std::span<const double> path) {
  const double routers = path[PathMeans::kHops] + 1;
  const double flits = mean_flits_[share.kind];
  const double by_length =
      !throttled_ ? flits + (timing_.store_and_forward ? routers * (flits - 1) : 0)
                  : kinds_[share.kind].mean_of([&](FlitCount length) {
                      return 1 + tail_lag(length - 1, terminals_[share.from], terminals_[to], path) +
                             (timing_.store_and_forward ? forwarding_waits(length - 1, path) : 0);
                    });
  const double wires = terminals_[share.from].delay + path[PathMeans::kDelay] + terminals_[to].delay;
  cycles_ += share.packets * (routers * timing_.head_delay + wires + by_length);
  packets_ += share.packets;
}

}  // namespace flitwave
