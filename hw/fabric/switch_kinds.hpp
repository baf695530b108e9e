#pragma once

#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

/// The factory of the kind of switch that these parameters ask for.
MakeSwitch* switch_factory(const RouterParams& params);

}  // namespace flitwave
