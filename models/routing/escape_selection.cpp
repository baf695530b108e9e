// How the selector chooses for a routing that has escape VCs. See RoutingTraits::escape_classes.
#include <algorithm>
#include <cmath>
#include <limits>

#include "flitwave/models/routing/choosing.hpp"

namespace flitwave {
namespace {

/// The router that a packet heads for unless congestion turns it aside. On a mesh or a torus that is the end
/// of the dimension that it is in, even one that it took out of order, because zigzags crowd the middle.
/// Elsewhere it is the target: on a HyperX, staying in the dimension would only undo a detour.
RouterId straight_on(const Grid* grid, const RouteQuery& query) {
  if (grid == nullptr || query.vc_class == kNoClass) return query.target;
  const Grid::Dimension& dimension = grid->dimension_of(query.input);
  const RouterId aligned = grid->moved(query.here, dimension, grid->coordinate(query.target, dimension));
  return aligned == query.here || dynamic_cast<const HyperX*>(grid) != nullptr ? query.target : aligned;
}

}  // namespace

Decision RouteSelector::escape(Address at, RouterId destination, VcClass lane, Congestion& congestion,
                               Random& random) {
  routes_.clear();
  routing_.topology().list_minimal_routes({at.router, destination, order_, at.port, lane}, routes_);
  return take_route(routes_[routes_.size() == 1 ? 0 : random.below(routes_.size())], congestion, random);
}

Decision RouteSelector::select_with_escape(Header& header, Address arrival, VcClass vc_class,
                                           Congestion& congestion, Random& random) {
  const RouterId destination = header.destination.router;
  if (arrival.router == destination) return {.port = header.destination.port};
  if (vc_class < routing_.traits().escape_classes)
    return escape(arrival, destination, vc_class, congestion, random);

  if (header.intermediate == arrival.router) header.intermediate = kNoRouter;
  const bool outbound = header.intermediate != kNoRouter;
  const RouteQuery query{arrival.router, outbound ? header.intermediate : destination, arrival.port, vc_class,
                         outbound ? Leg::outbound : Leg::direct};
  const PathCost beyond_target = routing_.shortest(query.target, destination);
  if (routing_.traits().selection == Selection::by_weight) {
    weigh_routes(query, beyond_target, congestion);
  } else {
    weigh_by_lasting_congestion(query, beyond_target, congestion, random);
  }
  return take_lightest(header, congestion, random);
}

/// weight = (factor * congestion + margin) * hops. Only the topology's own hop counts at face value, so a
/// packet leaves it only for a queue that is several times shorter, and has been so for a while. Where all
/// outputs are alike, leaving it gains nothing and blocks more heads. Delay has no part, as it would keep
/// traffic on a short path that is full. Neighbours send no signal, as a view one hop ahead gains only 1%.
void RouteSelector::weigh_by_lasting_congestion(const RouteQuery& query, PathCost beyond_target,
                                                Congestion& congestion, Random& random) {
  // The handicap of each kind of hop.
  struct Reluctance {
    double factor;
    double margin;
  };
  constexpr double kShareOfPresent = 0.25;
  constexpr Reluctance kOwn{1, 0};
  constexpr Reluctance kOutOfOrder{3, 2};
  const Reluctance sideways{2, routing_.params().bias / 2};
  const Reluctance by_intermediate{2, routing_.params().bias};
  double lightest = std::numeric_limits<double>::infinity();
  const auto weigh = [&](const Route& route, RouterId intermediate, PathCost beyond_hop,
                         Reluctance reluctance) {
    const double queued = drain_time(route.hop, [&](Port port) {
      return std::lerp(congestion.lasting(port), static_cast<double>(congestion.flits(port)),
                       kShareOfPresent);
    });
    const PathCost path = PathCost{1, route.hop.delay} + beyond_hop;
    candidates_.push_back(
        {route, intermediate, path, queued, (reluctance.factor * queued + reluctance.margin) * path.hops});
    lightest = std::min(lightest, candidates_.back().weight);
  };
  const auto weigh_hop = [&](const Route& route, Reluctance reluctance) {
    weigh(route, query.leg == Leg::outbound ? query.target : kNoRouter,
          routing_.shortest(route.hop.next, query.target) + beyond_target, reluctance);
  };

  const VcClass vc_class = routing_.adaptive_class(query.vc_class);
  routes_.clear();
  routing_.topology().list_minimal_routes({query.here, straight_on(grid_, query), order_}, routes_);
  for (const Route& route : routes_) weigh_hop({route.hop, bit(vc_class)}, kOwn);
  const std::size_t own_hops = routes_.size();
  const unsigned hops = candidates_.front().path.hops;
  if (lightest <= std::min(kOutOfOrder.margin, sideways.margin) * hops) return;  // nothing else can win

  list_routes(query);
  for (const Route& route : routes_) {
    const auto is_this = [&](const Candidate& own) { return own.route.hop.port == route.hop.port; };
    if (std::ranges::none_of(std::span(candidates_).first(own_hops), is_this))
      weigh_hop(route, route.detour ? sideways : kOutOfOrder);
  }
  if (query.leg == Leg::outbound || vc_class + 1 == routing_.traits().vc_classes ||
      lightest <= by_intermediate.margin * hops)
    return;

  offers_.clear();
  routing_.offer_intermediates(query.here, query.target, random, offers_);
  for (const RouterId intermediate : offers_) {
    bool wasteful = intermediate == query.here || intermediate == query.target;
    const PathCost second_leg =
        routing_.walk(intermediate, query.target, [&](RouterId router) { wasteful |= router == query.here; });
    if (wasteful) continue;
    const Hop hop = routing_.topology().minimal_hop({query.here, intermediate, order_}, 0);
    if (hop.port == query.input) continue;  // straight back
    weigh({hop, bit(vc_class + 1)}, intermediate, routing_.shortest(hop.next, intermediate) + second_leg,
          by_intermediate);
  }
}

}  // namespace flitwave
