// Asks a routing for its routes on behalf of an analysis, and throws std::logic_error at any that is unsound.
#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "flitwave/models/analysis/wiring.hpp"
#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

class RouteLister {
 public:
  RouteLister(const Routing& routing, const Wiring& wiring)
      : routing_(routing), wiring_(wiring), severed_(routing.topology().path_traits().severed) {}

  /// The routes, valid until the next call. There are none at the target, or if faults have cut it off.
  std::span<const Route> operator()(const RouteQuery& query) {
    routes_.clear();
    if (query.here == query.target || (severed_ && !routing_.topology().reaches(query.here, query.target)))
      return {};
    routing_.traits().escape_classes > 0 ? list_escapes(query) : routing_.list_routes(query, routes_);
    if (routes_.empty()) throw std::logic_error("the routing algorithm listed no route");
    for (const Route& route : routes_) {
      if (highest_bit(route.classes) >= routing_.traits().vc_classes)
        throw std::logic_error("the routing algorithm listed a route outside its VC classes");
      const Channel channel = wiring_.channel({query.here, route.hop.port});
      if (channel >= wiring_.first_channel[query.here + 1] || wiring_.far_end[channel].router == kNoRouter)
        throw std::logic_error("the routing algorithm listed a port that leads to no router");
    }
    work_ += 1 + routes_.size();
    return routes_;
  }

  /// How many queries and routes there have been so far.
  std::size_t work() const { return work_; }

 private:
  /// Only the escape VCs can take part in a deadlock. A packet that is not yet in them may enter at any
  /// router on its way, so its routes are the same hops, both in the lanes and in an adaptive class.
  void list_escapes(const RouteQuery& query) {
    const VcClass lanes = routing_.traits().escape_classes;
    const VcClass lane = query.vc_class < lanes ? query.vc_class : kNoClass;
    routing_.topology().list_minimal_routes(
        {query.here, query.target, routing_.params().order, query.input, lane}, routes_);
    for (Route& route : routes_) route.classes |= lane == kNoClass ? bit(lanes) : 0;
  }

  const Routing& routing_;
  const Wiring& wiring_;
  bool severed_;
  std::vector<Route> routes_;
  std::size_t work_ = 0;
};

}  // namespace flitwave
