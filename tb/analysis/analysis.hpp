// What can be said of a fabric and its traffic without simulating. docs/analysis.md lists the keys.
#pragma once

#include <optional>
#include <string>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/models/traffic/flow.hpp"
#include "flitwave/tb/io/json.hpp"

namespace flitwave {

/// Throws ParameterError if the router cannot serve the routing, or `routes_of` is not a router.
Json analyze(const FabricParams& fabric, const Traffic& traffic, std::optional<RouterId> routes_of);

/// Only the counts of links, buffers and crosspoints, which are quick to count.
Json hardware_cost(const FabricParams& fabric);

/// A summary for a terminal, at most 100 columns wide.
std::string analysis_text(const Json& analysis);

}  // namespace flitwave
