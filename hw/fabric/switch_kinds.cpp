// Picks the module for each kind of switch. No other file includes a switch from outside its folder.
#include "flitwave/hw/fabric/switch_kinds.hpp"

#include "flitwave/hw/deflection/deflection_switch.hpp"
#include "flitwave/hw/input_queued/input_queued_switch.hpp"
#include "flitwave/hw/output_queued/output_queued_switch.hpp"
#include "flitwave/hw/virtual_output/virtual_output_switch.hpp"

namespace flitwave {

MakeSwitch* switch_factory(const RouterParams& params) {
  if (params.switching == Switching::deflection) return make_deflection_switch;
  switch (params.queueing) {
    case Queueing::virtual_output:
      return make_virtual_output_switch;
    case Queueing::combined:
    case Queueing::output:
      return make_output_queued_switch;
    case Queueing::input:
      break;
  }
  return make_input_queued_switch;
}

}  // namespace flitwave
