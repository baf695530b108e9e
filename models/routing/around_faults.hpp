// DimWAR and OmniWAR on a HyperX with faults.
#pragma once

#include "flitwave/models/routing/algorithms.hpp"

namespace flitwave {

bool is_faulty_hyperx(const Topology& topology);

/// Each needs such a topology.
MakeRouting make_dimwar_around_faults, make_omniwar_around_faults;

}  // namespace flitwave
