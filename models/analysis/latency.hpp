// The mean latency of lone packets, by the timing contract.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "flitwave/models/analysis/demand.hpp"
#include "flitwave/models/analysis/route_graph.hpp"
#include "flitwave/models/topology/link_rates.hpp"

namespace flitwave {

/// The buffer at the end of a link. If it holds less than the link sends in a credit loop, a packet pauses
/// after every `window` flits.
struct CreditWindow {
  FlitCount window = kMaxFlits;
  Delay loop = 0;

  auto operator<=>(const CreditWindow&) const = default;
};

struct PacketTiming {
  double head_delay = 0;  // in each router
  double body_delay = 0;  // later flits skip routing and VC allocation, and so gain on the head
  bool store_and_forward = false;

  /// The credits of the link that leaves a router by a wire, and of a terminal's link into its router.
  std::function<CreditWindow(RouterId from, const Wire&)> output_credits;
  std::function<CreditWindow(TerminalId)> injection_credits;
  CreditWindow output_queue;  // within each router

  LinkRates rates;
  std::map<TerminalId, double> receiver_rates;

  double receive_rate(TerminalId terminal) const {
    const auto listed = receiver_rates.find(terminal);
    return std::min(rates.terminals, listed == receiver_rates.end() ? 1 : listed->second);
  }
};

/// What spreads a packet's flits out on one link.
struct Throttle {
  Throttle() = default;

  /// Leaves out credits that never run short at this rate.
  Throttle(double flits_per_cycle, CreditWindow given)
      : rate(flits_per_cycle), credits(given.window < given.loop * rate ? given : CreditWindow{}) {}

  bool at_least(const Throttle& other) const {
    return rate <= other.rate && credits.window <= other.credits.window && credits.loop >= other.credits.loop;
  }

  auto operator<=>(const Throttle&) const = default;

  double rate = 1;
  CreditWindow credits;
};

/// The distinct throttles of router-to-router links, in order, without the one that holds nothing back.
std::vector<Throttle> distinct_throttles(const Topology& topology, const PacketTiming& timing);

/// Means over the paths from some place, one row for each place: hops, link delay, and three for each
/// throttle.
class PathMeans {
 public:
  PathMeans(std::size_t rows, std::size_t throttles)
      : width_(columns_of(throttles)), values_(rows * width_) {}

  static constexpr std::size_t kHops = 0;
  static constexpr std::size_t kDelay = 1;

  /// These count from a throttle's first column.
  static constexpr std::size_t kMet = 0;    // the chance of meeting one that is at least as tight
  static constexpr std::size_t kAfter = 1;  // the routers after the last such link, or 0
  static constexpr std::size_t kLinks = 2;  // the links that have just this throttle
  static constexpr std::size_t columns_of(std::size_t throttle) { return 2 + 3 * throttle; }

  std::span<double> operator[](std::size_t row) { return {values_.data() + row * width_, width_}; }

  void add(std::size_t row, std::span<const double> path, double weight) {
    for (std::size_t at = 0; at < width_; ++at) values_[row * width_ + at] += weight * path[at];
  }

 private:
  std::size_t width_;
  std::vector<double> values_;
};

class LatencyTally {
 public:
  /// The demand and the timing must outlive this.
  LatencyTally(const Topology& topology, const Wiring& wiring, const Demand& demand,
               const PacketTiming& timing);

  PathMeans blank_paths(std::size_t rows) const { return {rows, throttles_.size()}; }

  /// A row for each node of the graph; `order` is its in_order().
  PathMeans paths_to_target(const RouteGraph& graph, std::span<const RouteGraph::Index> order) const;

  /// Combines the means of two legs into `both`, taking them as independent.
  static void join(std::span<const double> first, std::span<const double> second, std::span<double> both);

  void add(const Demand::Share& share, TerminalId to, std::span<const double> path);

  /// At least one packet must have been added.
  double mean() const { return cycles_ / packets_; }

 private:
  struct TerminalLinks {
    Delay delay;
    Throttle injection;
    Throttle ejection;  // at the receiver's rate, if that is lower
  };

  double lag_at(const Throttle& link, FlitCount later_flits, double routers_after, double end_rate) const;
  double tail_lag(FlitCount later_flits, const TerminalLinks& from, const TerminalLinks& to,
                  std::span<const double> path);
  double forwarding_waits(FlitCount later_flits, std::span<const double> path) const;

  const PacketTiming& timing_;
  std::span<const PacketLengths> kinds_;
  std::vector<double> mean_flits_;  // per kind
  std::vector<Throttle> throttles_;
  std::vector<Throttle> of_channel_;  // empty if there are no throttles
  std::vector<TerminalLinks> terminals_;
  Throttle output_queue_;
  bool throttled_;                                   // anywhere
  std::vector<std::pair<double, double>> lags_met_;  // scratch: each with its chance
  double cycles_ = 0;
  double packets_ = 0;
};

}  // namespace flitwave
