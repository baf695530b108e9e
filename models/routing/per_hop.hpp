// What the per-hop adaptive routings of a HyperX share: at every router, hops compete by weight.
#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/routing/required_topology.hpp"
#include "flitwave/models/topology/hyperx.hpp"

namespace flitwave {

/// The VC classes needed if each hop goes one class up: the diameter, plus the detours.
inline VcClass class_per_hop(const Topology& topology, unsigned detours) {
  const std::uint64_t classes = std::uint64_t{topology.diameter()} + detours;
  if (classes <= kMaxVcs) return static_cast<VcClass>(std::max<std::uint64_t>(classes, 1));
  throw ParameterError(
      "detour_budget",
      fmt::format("this needs {} VCs, one for each dimension and each detour; the limit is {}", classes,
                  kMaxVcs));
}

class PerHopRouting : public Routing {
 protected:
  PerHopRouting(const std::shared_ptr<const Topology>& topology, const RoutingParams& params, VcClass classes)
      : Routing(topology, params, {.vc_classes = classes, .adaptive_hops = true}),
        hyperx_(&required_topology<HyperX>(*topology, "this routing", "a HyperX or a hypercube")) {}

  const HyperX& hyperx() const { return *hyperx_; }

  /// Appends the hop that gives a dimension the target's coordinate, which is to align it.
  void add_minimal(const RouteQuery& query, const Grid::Dimension& dimension, VcClass vc_class,
                   std::vector<Route>& routes) const {
    routes.push_back({hyperx_->hop_to(query.here, dimension, hyperx_->coordinate(query.target, dimension)),
                      bit(vc_class)});
  }

  /// Appends the hops that move along an unaligned dimension and leave it unaligned.
  void add_detours(const RouteQuery& query, const Grid::Dimension& dimension, VcClass vc_class,
                   std::vector<Route>& routes) const {
    const std::uint32_t from = hyperx_->coordinate(query.here, dimension);
    const std::uint32_t aligned = hyperx_->coordinate(query.target, dimension);
    for (std::uint32_t to = 0; to < dimension.size; ++to) {
      if (to != from && to != aligned)
        routes.push_back({hyperx_->hop_to(query.here, dimension, to), bit(vc_class), true});
    }
  }

 private:
  const HyperX* hyperx_;
};

/// DimWAR if `in_order`, and otherwise OmniWAR. Null unless the topology is a HyperX with faults.
std::unique_ptr<Routing> route_around_faults(const std::shared_ptr<const Topology>& topology,
                                             const RoutingParams& params, bool in_order);

}  // namespace flitwave
