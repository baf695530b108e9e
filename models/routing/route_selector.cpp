#include "flitwave/models/routing/route_selector.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "flitwave/models/routing/choosing.hpp"
#include "flitwave/models/topology/grid.hpp"

namespace flitwave {
namespace {

const Route& draw_route(std::span<const Route> routes, Random& random) {
  if (routes.size() == 1) return routes.front();
  auto drawn = routes.begin();
  for (std::uint32_t lot = random.below(total_lots(routes)); lot >= drawn->lots; ++drawn) lot -= drawn->lots;
  return *drawn;
}

}  // namespace

RouteSelector::RouteSelector(const Routing& routing)
    : routing_(routing),
      grid_(dynamic_cast<const Grid*>(&routing.topology())),
      order_(routing.params().order) {
  const auto single = [](const Grid::Dimension& each) { return each.links == 1; };
  if (!routing.traits().minimal || grid_ == nullptr || !std::ranges::all_of(grid_->dimensions(), single))
    return;
  mesh_ = dynamic_cast<const Mesh*>(grid_);
  hyperx_ = dynamic_cast<const HyperX*>(grid_);
}

Decision RouteSelector::select_among_routes(Header& header, Address arrival, VcClass vc_class,
                                            Congestion& congestion, Random& random) {
  const RoutingTraits& traits = routing_.traits();
  const bool at_source = vc_class == kNoClass;
  candidates_.clear();
  if (traits.escape_classes > 0) return select_with_escape(header, arrival, vc_class, congestion, random);
  if (at_source && traits.intermediates == Intermediates::always && header.intermediate == kNoRouter) {
    header.intermediate = routing_.draw_intermediate(arrival.router, random);
  }

  RouteQuery query{arrival.router, header.destination.router, arrival.port, vc_class, Leg::direct};
  if (header.intermediate == query.here) {
    header.intermediate = kNoRouter;
    query.leg = Leg::turning;
  } else if (header.intermediate != kNoRouter) {
    query.target = header.intermediate;
    query.leg = Leg::outbound;
  }
  if (query.target == query.here) return {.port = header.destination.port};

  const bool may_detour =
      at_source ? traits.intermediates == Intermediates::when_lighter
                : traits.progressive && query.leg == Leg::direct && routing_.reconsiders(arrival, vc_class);
  if (!may_detour && !traits.adaptive_hops) {
    list_routes(query);
    return take_route(draw_route(routes_, random), congestion, random);
  }

  weigh_routes(query, {}, congestion);
  if (may_detour) weigh_intermediates(query, congestion, random);
  return take_lightest(header, congestion, random);
}

Decision RouteSelector::take_lightest(Header& header, Congestion& congestion, Random& random) {
  const auto weight_then_minimal = [&](unsigned index) {
    return std::pair(candidates_[index].weight, candidates_[index].detour());
  };
  Candidate& winner = candidates_[lowest_with_random_ties(candidates_.size(), random, weight_then_minimal)];
  winner.chosen = true;
  header.intermediate = winner.intermediate;
  return take_route(winner.route, congestion, random);
}

void RouteSelector::list_routes(const RouteQuery& query) {
  routes_.clear();
  routing_.list_routes(query, routes_);
  if (routes_.empty()) throw std::logic_error("the routing algorithm listed no route");
}

void RouteSelector::weigh_routes(const RouteQuery& query, PathCost beyond_target, Congestion& congestion) {
  list_routes(query);
  const std::size_t first = candidates_.size();
  if (first == 0) minimal_congestion_ = 0;
  for (const Route& route : routes_) {
    Candidate& candidate = candidates_.emplace_back();
    candidate.route = route;
    candidate.intermediate = query.leg == Leg::outbound ? query.target : kNoRouter;
    candidate.path =
        PathCost{1, route.hop.delay} + routing_.shortest(route.hop.next, query.target) + beyond_target;
    candidate.congestion = drain_time(route.hop, [&](Port port) { return congestion.flits(port); });
    if (!candidate.detour()) minimal_congestion_ = std::max(minimal_congestion_, candidate.congestion);
  }
  for (Candidate& candidate : std::span(candidates_).subspan(first)) {
    const bool detour = candidate.detour();
    const unsigned hops = routing_.traits().doubles_detours ? (detour ? 2 : 1) : candidate.path.hops;
    candidate.weight =
        candidate.congestion * hops + counted_delay(candidate.path) + (detour ? routing_.params().bias : 0);
  }
}

/// A quick path that is full looks the same from here as one that is free, until its queues back up to this
/// router. So delay decides while the minimal routes flow, and under `fading` gives way as they fill:
/// quickly, as a router with few VCs never sees a long queue. A cycle for each hop always counts, which makes
/// the two weights one where every link takes a cycle.
double RouteSelector::counted_delay(PathCost path) const {
  constexpr double kFlowing = 6;  // what a link that flows freely may read; the RTL has this too
  const Weight weight = routing_.params().weight;
  if (weight != Weight::fading) return weight == Weight::hops ? 0 : static_cast<double>(path.propagation);
  const auto halvings = static_cast<unsigned>(std::clamp(minimal_congestion_ - kFlowing, 0.0, 62.0));
  return static_cast<double>(path.hops + ((path.propagation - path.hops) >> halvings));
}

void RouteSelector::weigh_intermediates(const RouteQuery& direct, Congestion& congestion, Random& random) {
  offers_.clear();
  routing_.offer_intermediates(direct.here, direct.target, random, offers_);
  for (const RouterId intermediate : offers_) {
    bool returns_here = intermediate == direct.here;
    const PathCost second_leg = routing_.walk</*kAlsoTies=*/true>(
        intermediate, direct.target, [&](RouterId router) { returns_here |= router == direct.here; });
    if (returns_here) continue;
    weigh_routes({direct.here, intermediate, direct.input, direct.vc_class, Leg::outbound}, second_leg,
                 congestion);
  }
}

}  // namespace flitwave
