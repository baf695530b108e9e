// The table of `routing.algorithm: table`, from the scenario itself or from a file.
#pragma once

#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {

inline constexpr const char* kNextHopsKey = "next_hops";
inline constexpr const char* kTableFileKey = "file";

/// Results carry the whole table in their scenario, which must stay small enough to be read again.
inline constexpr RouterId kMaxTableRouters = 1024;

/// Records the table in `section` inline, wherever it came from. Throws InputError at the entry that is at
/// fault.
std::shared_ptr<const Routing> read_table_routing(Section& section,
                                                  const std::shared_ptr<const Topology>& topology,
                                                  const RoutingChoice& choice, Scenario& scenario);

}  // namespace flitwave
