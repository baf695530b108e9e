// Carries a demand over a routing that ignores congestion, one target at a time. Listed routes are drawn
// by their lots, and parallel links share their load evenly.
#include <utility>

#include "flitwave/models/analysis/performance.hpp"

namespace flitwave {
namespace {

class Carrier {
 public:
  Carrier(const Routing& routing, const Wiring& wiring, Demand& demand, const PacketTiming& timing)
      : wiring_(wiring),
        demand_(demand),
        graph_(routing, wiring),
        latency_(routing.topology(), wiring, demand, timing),
        flits_(wiring.channels()),
        links_(wiring.channels()) {}

  void carry_directly() {
    for (const RouterId target : wiring_.destinations) {
      if (flits_into(target) == 0) continue;
      PathMeans paths = explore(target, wiring_.sources, Leg::direct);
      std::vector<double> entering(wiring_.sources.size());
      for_each_share(target, [&](const Demand::Share& share, TerminalId to, std::uint32_t source) {
        entering[source] += share.flits;
        latency_.add(share, to, paths[source]);
      });
      spread(std::move(entering));
    }
  }

  /// The intermediate is uniform in its pool, so the first leg depends only on the source, and the second
  /// only on the pool and the target.
  void carry_by_way_of_intermediates() {
    PathMeans first_legs = carry_outbound();
    std::vector<std::uint32_t> entry_at(wiring_.routers());
    for (std::uint32_t entry = 0; entry < wiring_.intermediates.size(); ++entry)
      entry_at[wiring_.intermediates[entry]] = entry;
    for (const RouterId target : wiring_.destinations) {
      if (flits_into(target) > 0) carry_second_legs(target, entry_at, first_legs);
    }
  }

  CarriedDemand result() const {
    CarriedDemand carried{std::vector<double>(flits_.size()), latency_.mean()};
    for (Channel first = 0; first < flits_.size(); ++first) {
      for (unsigned link = 0; link < links_[first]; ++link)
        carried.link_flits[first + link] += flits_[first] / links_[first];
    }
    return carried;
  }

 private:
  /// Returns each source's mean path to an intermediate.
  PathMeans carry_outbound() {
    std::vector<double> sent(wiring_.sources.size());
    for (TerminalId from = 0; from < demand_.sent().size(); ++from)
      sent[wiring_.source_of[from]] += demand_.sent()[from];
    PathMeans means = latency_.blank_paths(sent.size());
    for (const RouterId intermediate : wiring_.intermediates) {
      const std::vector<RouterId> starts = wiring_.sources_by_way_of(intermediate);
      PathMeans paths = explore(intermediate, starts, Leg::outbound);
      std::vector<double> entering(starts.size());
      for (std::size_t entry = 0; entry < starts.size(); ++entry) {
        const std::uint32_t source = wiring_.place_of_source[starts[entry]];
        const double chance = chance_in(wiring_.pool_of[source]);
        entering[entry] = chance * sent[source];
        means.add(source, paths[entry], chance);
      }
      spread(std::move(entering));
    }
    return means;
  }

  /// `entry_at` gives a router's place among the intermediates.
  void carry_second_legs(RouterId target, std::span<const std::uint32_t> entry_at, PathMeans& first_legs) {
    PathMeans paths = explore(target, wiring_.intermediates, Leg::turning);
    const std::size_t pools = wiring_.pools.size();
    PathMeans second_legs = latency_.blank_paths(pools);
    for (std::size_t pool = 0; pool < pools; ++pool) {
      for (const RouterId via : wiring_.pools[pool])
        second_legs.add(pool, paths[entry_at[via]], chance_in(pool));
    }
    std::vector<double> flits(pools);
    PathMeans both = latency_.blank_paths(1);
    for_each_share(target, [&](const Demand::Share& share, TerminalId to, std::uint32_t source) {
      flits[wiring_.pool_of[source]] += share.flits;
      LatencyTally::join(first_legs[source], second_legs[wiring_.pool_of[source]], both[0]);
      latency_.add(share, to, both[0]);
    });
    std::vector<double> entering(wiring_.intermediates.size());
    for (std::size_t pool = 0; pool < pools; ++pool) {
      for (const RouterId via : wiring_.pools[pool]) entering[entry_at[via]] += chance_in(pool) * flits[pool];
    }
    spread(std::move(entering));
  }

  double chance_in(std::size_t pool) const { return 1.0 / static_cast<double>(wiring_.pools[pool].size()); }

  double flits_into(RouterId router) const {
    double flits = 0;
    for (const TerminalId to : wiring_.receivers[router]) flits += demand_.received()[to];
    return flits;
  }

  template <class Visit>
  void for_each_share(RouterId target, Visit visit) {
    for (const TerminalId to : wiring_.receivers[target]) {
      for (const Demand::Share& share : demand_.into(to)) visit(share, to, wiring_.source_of[share.from]);
    }
  }

  PathMeans explore(RouterId target, std::span<const RouterId> starts, Leg leg) {
    graph_.explore(target, starts, leg);
    order_ = graph_.in_order();
    return latency_.paths_to_target(graph_, order_);
  }

  /// Moves the flits at the entries of the latest graph to its target.
  void spread(std::vector<double> at_node) {
    at_node.resize(order_.size());
    for (const RouteGraph::Index node : order_) {
      for (const RouteGraph::Step& step : graph_.steps_from(node)) {
        const double flits = at_node[node] * step.chance;
        at_node[step.to] += flits;
        flits_[step.channel] += flits;
        links_[step.channel] = step.links;
      }
    }
  }

  const Wiring& wiring_;
  Demand& demand_;
  RouteGraph graph_;
  std::vector<RouteGraph::Index> order_;
  LatencyTally latency_;
  std::vector<double> flits_;         // per group of parallel links, at its first channel
  std::vector<std::uint16_t> links_;  // in that group
};

}  // namespace

CarriedDemand carry(const Routing& routing, const Wiring& wiring, Demand& demand,
                    const PacketTiming& timing) {
  Carrier carrier(routing, wiring, demand, timing);
  if (routing.traits().intermediates == Intermediates::always) {
    carrier.carry_by_way_of_intermediates();
  } else {
    carrier.carry_directly();
  }
  return carrier.result();
}

}  // namespace flitwave
