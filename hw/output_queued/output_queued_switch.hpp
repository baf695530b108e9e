#pragma once

#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

/// The switch for Queueing::combined and Queueing::output. output_queued_core.hpp is its logic.
MakeSwitch make_output_queued_switch;

}  // namespace flitwave
