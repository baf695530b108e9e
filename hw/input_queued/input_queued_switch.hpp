#pragma once

#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

/// The switch of docs/router.md. input_queued_core.hpp is its logic.
MakeSwitch make_input_queued_switch;

}  // namespace flitwave
