#include "flitwave/models/topology/graph.hpp"

#include <bitset>
#include <limits>

#include <fmt/format.h>

#include "flitwave/models/topology/grid.hpp"

namespace flitwave {

Graph::Graph(Network network, std::string description, Damage damage, double spare_bytes)
    : WiredTopology(std::move(network)),
      description_(std::move(description)),
      damage_(std::move(damage)),
      preferred_(dynamic_cast<const Graph*>(healthy()) == nullptr ? healthy() : nullptr),
      arcs_(*this),
      traits_(healthy() != nullptr ? healthy()->path_traits() : PathTraits{}) {
  assign_roles();
  require_room();
  rank_links();
  cells_ = route_table<Cell>(targets_.size() * routers(), {}, spare_bytes);
  spare_bytes -= static_cast<double>(cells_.size() * sizeof(Cell));
  if (std::ranges::adjacent_find(arcs_.all(), std::not_equal_to(), &Arc::delay) != arcs_.all().end())
    delays_ = route_table<Delay>(cells_.size(), {}, spare_bytes);
  traits_.severed = !damage_.dead_routers.empty();
  for (const RouterId target : targets_) tabulate(target);
  find_intermediates();
}

bool Graph::reaches(RouterId from, RouterId to) const {
  return !roles_[from].dead && (from == to || (place_[to] != kNoRouter && hops(from, to) != kNoPath));
}

std::span<const RouterId> Graph::intermediates(RouterId source) const {
  return pool_of_.empty() || pool_of_[source] == nullptr ? std::span<const RouterId>() : *pool_of_[source];
}

bool Graph::starts_leg(RouterId from, RouterId target) const {
  return roles_[from].sends || (roles_[from].relays && roles_[target].receives);
}

void Graph::assign_roles() {
  const std::span<const RouterId> listed =
      healthy() != nullptr ? healthy()->intermediates(injection(0).router) : std::span<const RouterId>();
  roles_.assign(routers(), {.relays = listed.empty()});
  for (const RouterId router : listed) roles_[router].relays = !traits_.one_pass;
  for (const RouterId router : damage_.dead_routers) roles_[router].dead = true;
  for (const Network::Terminal& terminal : network().terminals())
    roles_[terminal.injection.router].sends = roles_[terminal.ejection.router].receives = true;
  place_.assign(routers(), kNoRouter);
  for (RouterId router = 0; router < routers(); ++router) {
    if (!roles_[router].receives && !roles_[router].relays) continue;
    place_[router] = static_cast<RouterId>(targets_.size());
    targets_.push_back(router);
  }
}

void Graph::require_room() const {
  constexpr std::uint64_t kMostCells = std::uint64_t{kMaxTabulatedRouters} * kMaxTabulatedRouters;
  constexpr std::uint64_t kMostSteps = 16 * kMostCells;
  if (targets_.size() * routers() <= kMostCells && targets_.size() * arcs_.all().size() <= kMostSteps) return;
  throw ParameterError(
      "kind",
      fmt::format("this needs a table of routes, and with {} destinations, {} routers and {} links it is too "
                  "large: the limits are {} for destinations x routers and {} for destinations x links",
                  targets_.size(), routers(), arcs_.all().size(), kMostCells, kMostSteps));
}

/// A grid's dimensions rank in the order in which they are corrected, so a packet that meets no fault keeps
/// to its lane.
void Graph::rank_links() {
  if (const auto* grid = dynamic_cast<const Grid*>(healthy())) {
    const std::size_t count = grid->dimensions().size();
    for (std::size_t at = 0; at < count; ++at) {
      const Grid::Dimension& dimension = grid->dimensions()[at];
      std::fill(tier_of_port_.begin() + dimension.first_port, tier_of_port_.begin() + dimension.end_port,
                damage_.order == DimensionOrder::low_first ? at : count - 1 - at);
    }
  }
  for (RouterId router = 0; router < routers(); ++router) input_ranks_.emplace_back(ports(router));
  for_each_link([&](Address from, const Wire& wire) {
    input_ranks_[wire.to.router][wire.to.port] =
        static_cast<std::uint8_t>(rank_of({from.router, wire.to.router, wire.delay, from.port, 1}));
  });
}

/// Visits the first arcs of the best paths. The cells of routers nearer to the target must be filled in.
template <class Visit>
void Graph::for_each_best_arc(RouterId here, RouterId target, Visit visit) const {
  const std::size_t row = row_of(target);
  std::array<const Arc*, kMaxPorts> nearer;
  std::size_t count = 0;
  for (const Arc& arc : arcs_.out_of(here)) {
    nearer[count] = &arc;
    count += cells_[row + arc.to].hops + 1 == cells_[row + here].hops ? 1 : 0;
  }
  if (count == 1) return visit(*nearer.front());

  std::bitset<kMaxPorts> own;
  for (unsigned choice = 0, choices = preferred_ != nullptr ? 1 : 0; choice < choices; ++choice) {
    const Hop hop = preferred_->minimal_hop({here, target, damage_.order}, choice);
    own.set(hop.port);
    choices = hop.choices;
  }
  const auto cost = [&](const Arc* arc) {  // no path has a delay of 0
    return own[arc->port] ? 0 : delays_.empty() ? 1 : arc->delay + delays_[row + arc->to];
  };
  Delay least = std::numeric_limits<Delay>::max();
  for (const Arc* arc : std::span(nearer.data(), count)) least = std::min(least, cost(arc));
  for (const Arc* arc : std::span(nearer.data(), count)) {
    if (cost(arc) == least) visit(*arc);
  }
}

void Graph::tabulate(RouterId target) {
  const std::size_t row = row_of(target);
  const Distances distances(arcs_, target);
  for (const RouterId here : distances.nearest_first) {
    Cell& cell = cells_[row + here];
    cell.hops = static_cast<std::uint16_t>(distances.hops[here]);
    if (here == target) continue;
    for_each_best_arc(here, target, [&](const Arc& arc) {
      const unsigned rank = rank_of(arc);
      const unsigned climbs = std::min(cells_[row + arc.to].climbs_after(rank), kMaxVcs);
      if (climbs > cell.climbs || (climbs == cell.climbs && rank < cell.rank))
        cell = {cell.hops, static_cast<std::uint8_t>(climbs), static_cast<std::uint8_t>(rank)};
      if (!delays_.empty()) delays_[row + here] = arc.delay + delays_[row + arc.to];
    });
    if (!starts_leg(here, target)) continue;
    lanes_ = std::max(lanes_, static_cast<VcClass>(cell.climbs + 1));
    longest_leg_ = std::max<unsigned>(longest_leg_, cell.hops);
    if (roles_[here].sends && roles_[target].receives) diameter_ = std::max<unsigned>(diameter_, cell.hops);
  }
  for (RouterId source = 0; roles_[target].receives && source < routers(); ++source)
    traits_.severed =
        traits_.severed || (roles_[source].sends && distances.hops[source] == Distances::kNoPath);
}

/// An intermediate must be within reach, and lose the source none of its destinations. A source that has none
/// serves as its own.
void Graph::find_intermediates() {
  if (!traits_.severed &&
      std::ranges::all_of(roles_, [](const Roles& each) { return each.sends && each.receives; }))
    return;
  std::vector<RouterId> destinations(routers());
  for (const RouterId target : targets_) {
    for (RouterId from = 0; roles_[target].receives && from < routers(); ++from)
      destinations[from] += reaches(from, target) ? 1 : 0;
  }
  pool_of_.resize(routers());
  for (RouterId source = 0; source < routers(); ++source) {
    if (!roles_[source].sends) continue;
    std::vector<RouterId> pool;
    for (const RouterId via : targets_) {
      if (roles_[via].relays && destinations[via] == destinations[source] && reaches(source, via))
        pool.push_back(via);
    }
    if (pool.empty()) pool.push_back(source);
    pool_of_[source] = &*pools_.insert(std::move(pool)).first;
  }
}

void Graph::list_exits(const HopQuery& query, Exits& exits) const {
  const std::size_t row = row_of(query.target);
  const bool starting = query.lane == kNoClass;
  for_each_best_arc(query.here, query.target, [&](const Arc& arc) {
    const unsigned rank = rank_of(arc);
    const unsigned first = starting ? 0 : query.lane + (rank < input_ranks_[query.here][query.input] ? 1 : 0);
    const unsigned usable = std::min<unsigned>(lanes_, kMaxVcs);
    const unsigned kept =
        std::min(cells_[row + arc.to].climbs_after(rank), usable - 1);  // lanes saved for later hops
    exits.add(arc.port, bit_range(first, usable - kept), arc.links);
  });
}

}  // namespace flitwave
