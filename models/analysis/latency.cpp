#include "flitwave/models/analysis/latency.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "flitwave/models/core/pace.hpp"

namespace flitwave {

std::vector<Delay> distinct_pauses(const Topology& topology, const PacketTiming& timing) {
  std::set<Delay> pauses;
  topology.for_each_link([&](Address, const Wire& wire) { pauses.insert(timing.output_pause(wire.delay)); });
  return {pauses.upper_bound(0), pauses.end()};
}

LatencyTally::LatencyTally(const Topology& topology, const Wiring& wiring, const Demand& demand,
                           const PacketTiming& timing)
    : window_(timing.window), pauses_(distinct_pauses(topology, timing)), pauses_met_(wiring.channels()) {
  topology.for_each_link([&](Address from, const Wire& wire) {
    const auto longer = std::ranges::upper_bound(pauses_, timing.output_pause(wire.delay));
    pauses_met_[wiring.channel(from)] = static_cast<std::uint32_t>(longer - pauses_.begin());
  });
  for (const PacketLengths& lengths : demand.kinds()) {
    kinds_.push_back({.flits = lengths.mean(),
                      .per_router = timing.head_delay + (timing.store_and_forward ? lengths.mean() - 1 : 0),
                      .pauses = lengths.mean_of([&](FlitCount flits) { return (flits - 1) / timing.window; }),
                      .lengths = &lengths});
  }
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal) {
    const Delay delay = topology.terminal_delay(terminal);
    terminals_.push_back({delay, timing.injection_pause(delay), timing.output_pause(delay)});
  }
  for (const auto& [terminal, receiver] : timing.receivers) {
    terminals_[terminal].ejection_pause = 0;  // the receiver's own buffer counts instead
    terminals_[terminal].receiver = &receiver;
  }
}

PathMeans LatencyTally::paths_to_target(const RouteGraph& graph,
                                        std::span<const RouteGraph::Index> order) const {
  PathMeans paths = blank_paths(order.size());
  for (const RouteGraph::Index node : std::views::reverse(order)) {
    const std::span<double> path = paths[node];
    for (const RouteGraph::Step& step : graph.steps_from(node)) {
      const std::span<const double> rest = paths[step.to];
      path[PathMeans::kHops] += step.chance() * (1 + rest[PathMeans::kHops]);
      path[PathMeans::kDelay] += step.chance() * (step.delay + rest[PathMeans::kDelay]);
      for (std::size_t pause = 0; pause < pauses_.size(); ++pause) {
        const std::size_t at = PathMeans::kFirstPause + pause;
        path[at] += step.chance() * (pause < pauses_met_[step.channel] ? 1 : rest[at]);
      }
    }
  }
  return paths;
}

void LatencyTally::join(std::span<const double> first, std::span<const double> second,
                        std::span<double> both) {
  for (std::size_t at = 0; at < both.size(); ++at)
    both[at] = first[at] + second[at] - (at < PathMeans::kFirstPause ? 0 : first[at] * second[at]);
}

/// The mean cycles from a packet's head to its tail, both included, if the path's longest pause is `pause`.
double LatencyTally::serialisation(const Kind& kind, const ReceiverTiming* receiver, Delay pause) const {
  if (receiver == nullptr) return kind.flits + kind.pauses * pause;
  return kind.lengths->mean_of([&](FlitCount flits) {
    const FlitCount later = flits - 1;
    // Each full window takes a credit loop, and the flits that are left go at the receiver's rate.
    const auto by_credits = [&](FlitCount window, Cycle loop) {
      return later / window * loop + cycles_to_take(later % window, receiver->rate);
    };
    return 1 + std::max({cycles_to_take(later, receiver->rate), by_credits(window_, window_ + pause),
                         by_credits(receiver->window, receiver->credit_loop)});
  });
}

void LatencyTally::add(const Demand::Share& share, TerminalId to, std::span<const double> path) {
  const Kind& kind = kinds_[share.kind];
  const Delay at_ends = std::max(terminals_[share.from].injection_pause, terminals_[to].ejection_pause);
  double counted = serialisation(kind, terminals_[to].receiver, at_ends);
  double mean_serialisation = counted;
  for (std::size_t pause = 0; pause < pauses_.size(); ++pause) {
    if (pauses_[pause] <= at_ends) continue;
    const double longer = serialisation(kind, terminals_[to].receiver, pauses_[pause]);
    mean_serialisation += path[PathMeans::kFirstPause + pause] * (longer - counted);
    counted = longer;
  }
  const double wires = terminals_[share.from].delay + path[PathMeans::kDelay] + terminals_[to].delay;
  const double in_routers = (path[PathMeans::kHops] + 1) * kind.per_router;
  cycles_ += share.packets * (in_routers + wires + mean_serialisation);
  packets_ += share.packets;
}

}  // namespace flitwave
