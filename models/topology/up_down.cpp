#include "flitwave/models/topology/up_down.hpp"

#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {

UpDown::UpDown(std::shared_ptr<const Graph> graph, unsigned most_lanes, double spare_bytes)
    : WiredTopology(Network(*graph)),
      graph_(std::move(graph)),
      components_(graph_->arcs()),
      lanes_(count_lanes(most_lanes)),
      hops_(route_table(graph_->targets().size() * routers() * phases(), Graph::kNoPath, spare_bytes)) {
  for (RouterId router = 0; router < routers(); ++router) feeder_at_.emplace_back(ports(router));
  for_each_link(
      [&](Address from, const Wire& wire) { feeder_at_[wire.to.router][wire.to.port] = from.router; });
  for (const RouterId target : graph_->targets()) tabulate(target);
}

PathTraits UpDown::path_traits() const {
  PathTraits traits = graph_->path_traits();
  traits.by_arrival = true;
  return traits;
}

/// The lanes are capped, because each takes a table and further ones shorten few paths.
VcClass UpDown::count_lanes(unsigned most) const {
  constexpr unsigned kUseful = 4;
  constexpr std::size_t kMostCells = std::size_t{1} << 29U;
  const auto affordable = static_cast<unsigned>(kMostCells / (2 * graph_->targets().size() * routers()));
  const bool one_way = std::ranges::any_of(graph_->arcs().all(), [&](const Arc& arc) {
    return !crosses(arc.from, arc.to) && !graph_->arcs().leads(arc.to, arc.from);
  });
  return static_cast<VcClass>(std::max(std::min({most, kUseful, affordable}), one_way ? 2U : 1U));
}

UpDown::Phase UpDown::phase_after(RouterId from, RouterId to, unsigned lane) const {
  const std::vector<RouterId>& order =
      lane + 1 == lanes_ && lane > 0 ? components_.outward : components_.inward;
  return 2 * lane + (!crosses(from, to) && order[to] > order[from] ? 1 : 0);
}

/// Searches back from the target, breadth first, over routers and phases.
void UpDown::tabulate(RouterId target) {
  std::vector<std::pair<RouterId, Phase>> reached;
  // A packet in any phase up to `latest` can go this way.
  const auto reach = [&](RouterId router, Phase latest, unsigned hops) {
    for (Phase phase = latest + 1; phase-- > 0 && hops_[cell(router, phase, target)] == Graph::kNoPath;) {
      hops_[cell(router, phase, target)] = static_cast<std::uint16_t>(hops);
      reached.emplace_back(router, phase);
    }
  };
  reach(target, phases() - 1, 0);
  for (std::size_t done = 0; done < reached.size();) {
    const auto [router, phase] = reached[done++];
    for (const RouterId feeder : graph_->arcs().feeders_of(router)) {
      if (phase_after(feeder, router, phase / 2) != phase) continue;
      reach(feeder, crosses(feeder, router) ? phases() - 1 : phase, hops_[cell(router, phase, target)] + 1U);
    }
  }
  for (const auto& [router, phase] : reached) {
    if (phase != 0 || router == target || !graph_->starts_leg(router, target)) continue;
    const unsigned hops = hops_[cell(router, 0, target)];
    longest_leg_ = std::max(longest_leg_, hops);
    ++legs_;
    stretched_ += hops > graph_->hops(router, target) ? 1 : 0;
  }
}

void UpDown::list_exits(const HopQuery& query, Exits& exits) const {
  const Phase now =
      query.lane == kNoClass ? 0 : phase_after(feeder_at_[query.here][query.input], query.here, query.lane);
  const unsigned hops = hops_[cell(query.here, now, query.target)];
  for (const Arc& arc : graph_->arcs().out_of(query.here)) {
    ClassMask lanes = 0;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const Phase next = phase_after(arc.from, arc.to, lane);
      if ((next >= now || crosses(arc.from, arc.to)) && hops_[cell(arc.to, next, query.target)] + 1U == hops)
        lanes |= bit(lane);
    }
    if (lanes != 0) exits.add(arc.port, lanes, arc.links);
  }
}

}  // namespace flitwave
