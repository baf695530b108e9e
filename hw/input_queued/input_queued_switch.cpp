#include "flitwave/hw/input_queued/input_queued_switch.hpp"

#include "flitwave/hw/input_queued/fifo_shell.hpp"
#include "flitwave/hw/input_queued/input_queued_core.hpp"
#include "flitwave/hw/input_queued/input_queued_probe.hpp"

namespace flitwave {

template <Width kWidth>
using LinkDrivingCore = InputQueuedCore<kWidth>;

std::unique_ptr<Switch> make_input_queued_switch(const char* name, const SwitchSite& site, const Wires& wires,
                                                 RunOrder& order) {
  return make_fifo_switch<LinkDrivingCore, InputQueuedProbe>(name, site, wires, order);
}

}  // namespace flitwave
