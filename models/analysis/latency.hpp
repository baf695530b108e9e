// The mean latency of lone packets, by the timing contract.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "flitwave/models/analysis/demand.hpp"
#include "flitwave/models/analysis/route_graph.hpp"

namespace flitwave {

/// A terminal that takes flits at its own rate, from a buffer of `window` flits.
struct ReceiverTiming {
  double rate = 1;
  FlitCount window = 1;
  Delay credit_loop = 0;
};

using ReceiverTimings = std::map<TerminalId, ReceiverTiming>;

struct PacketTiming {
  Delay head_delay = 0;  // in each router
  bool store_and_forward = false;

  /// Where a buffer is shallower than its link's credit loop, a packet pauses after every `window` flits. The
  /// functions give the pause for a wire's delay, and the longest on the path counts.
  FlitCount window = 1;
  std::function<Delay(Delay)> output_pause;
  std::function<Delay(Delay)> injection_pause;

  ReceiverTimings receivers;
};

/// The distinct pauses of router-to-router links, shortest first and without 0.
std::vector<Delay> distinct_pauses(const Topology& topology, const PacketTiming& timing);

/// Means over the paths from some place, one row for each place: hops, link delay, and for each distinct
/// pause the chance of meeting one at least that long.
class PathMeans {
 public:
  PathMeans(std::size_t rows, std::size_t pauses) : width_(kFirstPause + pauses), values_(rows * width_) {}

  static constexpr std::size_t kHops = 0;
  static constexpr std::size_t kDelay = 1;
  static constexpr std::size_t kFirstPause = 2;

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

  PathMeans blank_paths(std::size_t rows) const { return {rows, pauses_.size()}; }

  /// A row for each node of the graph; `order` is its in_order().
  PathMeans paths_to_target(const RouteGraph& graph, std::span<const RouteGraph::Index> order) const;

  /// Combines the means of two legs into `both`, taking their pauses as independent.
  static void join(std::span<const double> first, std::span<const double> second, std::span<double> both);

  void add(const Demand::Share& share, TerminalId to, std::span<const double> path);

  /// At least one packet must have been added.
  double mean() const { return cycles_ / packets_; }

 private:
  struct Kind {
    double flits;
    double per_router;
    double pauses;
    const PacketLengths* lengths;
  };

  struct TerminalLinks {
    Delay delay;
    Delay injection_pause;
    Delay ejection_pause;
    const ReceiverTiming* receiver = nullptr;
  };

  double serialisation(const Kind& kind, const ReceiverTiming* receiver, Delay pause) const;

  FlitCount window_;
  std::vector<Delay> pauses_;
  std::vector<std::uint32_t> pauses_met_;  // per channel: how many of pauses_ are no longer than its own
  std::vector<Kind> kinds_;
  std::vector<TerminalLinks> terminals_;
  double cycles_ = 0;
  double packets_ = 0;
};

}  // namespace flitwave
