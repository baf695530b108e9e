#pragma once

#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

/// The bufferless switch. deflection_core.hpp is its logic.
MakeSwitch make_deflection_switch;

}  // namespace flitwave
