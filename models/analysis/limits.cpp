#include "flitwave/models/analysis/limits.hpp"

#include <algorithm>
#include <utility>

#include "flitwave/models/topology/arcs.hpp"

namespace flitwave {
namespace {

/// Loads that differ by less than this share differ only by rounding.
constexpr double kRounding = 1e-9;

double most_cycles(std::span<const Limit> limits) {
  double most = 0;
  for (const Limit& limit : limits) most = std::max(most, limit.cycles());
  return most;
}

/// Adds the terminals' own links to the fabric's limits, and keeps the tightest.
Throughput tightest_of(std::vector<Limit> limits, const Demand& demand, const PacketTiming& timing) {
  const auto terminals = static_cast<TerminalId>(demand.sent().size());
  const double per_terminal = demand.flits() / terminals;
  const double link_load = most_cycles(limits) / per_terminal;
  for (TerminalId id = 0; id < terminals; ++id) {
    limits.push_back({.kind = Limit::Kind::injection,
                      .flits = demand.sent()[id],
                      .terminal = id,
                      .rate = timing.rates.terminals});
    limits.push_back({.kind = Limit::Kind::ejection,
                      .flits = demand.received()[id],
                      .terminal = id,
                      .rate = timing.receive_rate(id)});
  }
  const double most = most_cycles(limits);
  std::erase_if(limits, [&](const Limit& limit) { return limit.cycles() < most * (1 - kRounding); });
  return {std::min(1.0, per_terminal / most), link_load, std::move(limits)};
}

/// No path is shorter than a minimal one, in all or within one dimension, so the best that any routing can do
/// is to spread those flits evenly over the links of ports first .. end-1.
double mean_flits(const Topology& topology, const Wiring& wiring, const LinkRates& rates,
                  std::span<const double> minimal_flits, unsigned first, unsigned end) {
  double flits = 0;
  double links = 0;
  topology.for_each_link([&](Address from, const Wire& wire) {
    if (from.port < first || from.port >= end) return;
    flits += minimal_flits[wiring.channel(from)];
    links += rates.of(from.router, wire);
  });
  return links == 0 ? 0 : flits / links;
}

/// The mean over all links, by search, since a topology's minimal paths need not be its shortest.
double mean_flits_on_shortest_paths(const Topology& topology, const Wiring& wiring, const LinkRates& rates,
                                    Demand& demand) {
  const Arcs arcs(topology);
  double flit_hops = 0;
  for (const RouterId target : wiring.destinations) {
    const Distances distances(arcs, target);
    for (const TerminalId to : wiring.receivers[target]) {
      for (const Demand::Share& share : demand.into(to))
        flit_hops += share.flits * distances.hops[wiring.source_router(share.from)];
    }
  }
  double links = 0;
  topology.for_each_link([&](Address from, const Wire& wire) { links += rates.of(from.router, wire); });
  return links == 0 ? 0 : flit_hops / links;
}

}  // namespace

Throughput throughput_of_loads(const Topology& topology, const Wiring& wiring, const Demand& demand,
                               std::span<const double> link_flits, const PacketTiming& timing) {
  std::vector<Limit> limits;
  double busiest = 0;
  topology.for_each_link([&](Address from, const Wire& wire) {
    const Limit link{.kind = Limit::Kind::link,
                     .flits = link_flits[wiring.channel(from)],
                     .from = from,
                     .next = wire.to.router,
                     .rate = timing.rates.of(from.router, wire)};
    busiest = std::max(busiest, link.cycles());
    if (link.cycles() > busiest * (1 - kRounding)) limits.push_back(link);
  });
  return tightest_of(std::move(limits), demand, timing);
}

Throughput throughput_of_any_routing(const Topology& topology, const Wiring& wiring, Demand& demand,
                                     std::span<const double> minimal_flits, const PacketTiming& timing) {
  const auto* grid = dynamic_cast<const Grid*>(&topology);
  const double mean = grid != nullptr
                          ? mean_flits(topology, wiring, timing.rates, minimal_flits, 0, kMaxPorts)
                          : mean_flits_on_shortest_paths(topology, wiring, timing.rates, demand);
  std::vector<Limit> limits{{.kind = Limit::Kind::all_links, .flits = mean}};
  if (grid == nullptr) return tightest_of(std::move(limits), demand, timing);
  for (unsigned index = 0; index < grid->dimensions().size(); ++index) {
    const Grid::Dimension& dimension = grid->dimensions()[index];
    const double flits =
        mean_flits(topology, wiring, timing.rates, minimal_flits, dimension.first_port, dimension.end_port);
    limits.push_back({.kind = Limit::Kind::dimension, .flits = flits, .dimension = index});
  }
  add_coordinate_cuts(*grid, wiring, demand, timing.rates, limits);
  return tightest_of(std::move(limits), demand, timing);
}

}  // namespace flitwave
