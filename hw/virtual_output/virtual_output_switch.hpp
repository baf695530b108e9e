#pragma once

#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

/// The switch for Queueing::virtual_output. virtual_output_core.hpp is its logic.
MakeSwitch make_virtual_output_switch;

}  // namespace flitwave
