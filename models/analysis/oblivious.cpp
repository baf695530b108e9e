#include "flitwave/models/analysis/oblivious.hpp"

#include <algorithm>
#include <utility>

namespace flitwave {
namespace {

class Carrier {
 public:
  Carrier(const Routing& routing, const Wiring& wiring, Demand& demand, const PacketTiming& timing)
      : wiring_(wiring),
        demand_(demand),
        routers_(routing.topology().routers()),
        graph_(routing, wiring),
        latency_(routing.topology(), wiring, demand, timing),
        flits_(wiring.channels()),
        links_(wiring.channels()) {}

  void carry_directly() {
    const std::vector<RouteGraph::Node> entries = graph_.from_sources(Leg::direct);
    for (const RouterId target : wiring_.destinations) {
      if (flits_into(target) == 0) continue;
      PathMeans paths = explore(target, entries);
      std::vector<double> entering(entries.size());
      for_each_share(target, [&](const Demand::Share& share, TerminalId to, std::uint32_t source) {
        entering[source] += share.flits;
        latency_.add(share, to, paths[source]);
      });
      spread(std::move(entering));
    }
  }

  /// The intermediate is uniform, so the first leg depends only on the source and the second on the target.
  void carry_by_way_of_intermediates() {
    PathMeans first_legs = carry_outbound();
    std::vector<RouteGraph::Node> entries(routers_);
    for (RouterId router = 0; router < routers_; ++router)
      entries[router] = {{router, 0}, kNoClass, Leg::turning};
    for (const RouterId target : wiring_.destinations) {
      if (flits_into(target) == 0) continue;
      PathMeans paths = explore(target, entries);
      spread(std::vector<double>(routers_, flits_into(target) / routers_));
      PathMeans second_leg = latency_.blank_paths(1);
      for (RouterId router = 0; router < routers_; ++router) second_leg.add(0, paths[router], 1.0 / routers_);
      PathMeans both = latency_.blank_paths(1);
      for_each_share(target, [&](const Demand::Share& share, TerminalId to, std::uint32_t source) {
        LatencyTally::join(first_legs[source], second_leg[0], both[0]);
        latency_.add(share, to, both[0]);
      });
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
    const std::vector<RouteGraph::Node> entries = graph_.from_sources(Leg::outbound);
    std::vector<double> entering(entries.size());
    for (TerminalId from = 0; from < demand_.sent().size(); ++from)
      entering[wiring_.source_of[from]] += demand_.sent()[from] / routers_;
    PathMeans means = latency_.blank_paths(entries.size());
    for (RouterId intermediate = 0; intermediate < routers_; ++intermediate) {
      PathMeans paths = explore(intermediate, entries);
      spread(entering);
      for (std::size_t source = 0; source < entries.size(); ++source)
        means.add(source, paths[source], 1.0 / routers_);
    }
    return means;
  }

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

  PathMeans explore(RouterId target, std::span<const RouteGraph::Node> entries) {
    graph_.explore(target, entries);
    order_ = graph_.in_order();
    return latency_.paths_to_target(graph_, order_);
  }

  /// Moves the flits at the entries of the latest graph to its target.
  void spread(std::vector<double> at_node) {
    at_node.resize(order_.size());
    for (const RouteGraph::Index node : order_) {
      for (const RouteGraph::Step& step : graph_.steps_from(node)) {
        const double flits = at_node[node] * step.chance();
        at_node[step.to] += flits;
        flits_[step.channel] += flits;
        links_[step.channel] = step.links;
      }
    }
  }

  const Wiring& wiring_;
  Demand& demand_;
  RouterId routers_;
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
