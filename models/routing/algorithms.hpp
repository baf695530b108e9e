// The table of routing algorithms.
#pragma once

#include <array>
#include <memory>

#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

/// Throws ParameterError if the algorithm cannot serve the topology.
using MakeRouting = std::unique_ptr<Routing>(const std::shared_ptr<const Topology>&, const RoutingParams&);

MakeRouting make_minimal_routing;
MakeRouting make_valiant_routing;
MakeRouting make_ugal_routing;
MakeRouting make_dimwar_routing;
MakeRouting make_omniwar_routing;

inline constexpr auto kRoutingAlgorithms = std::to_array<Named<MakeRouting*>>({
    {"minimal", make_minimal_routing},
    {"dimension_order", make_minimal_routing},
    {"bit_fixing", make_minimal_routing},
    {"valiant", make_valiant_routing},
    {"ugal", make_ugal_routing},
    {"dimwar", make_dimwar_routing},
    {"omniwar", make_omniwar_routing},
});

}  // namespace flitwave
