// Picks the module for each kind of switching. No other file includes a switch from outside its folder.
#include "flitwave/hw/fabric/switch_kinds.hpp"

#include "flitwave/hw/deflection/deflection_switch.hpp"
#include "flitwave/hw/input_queued/input_queued_switch.hpp"

namespace flitwave {

MakeSwitch* switch_factory(const RouterParams& params) {
  switch (params.switching) {
    case Switching::deflection:
      return make_deflection_switch;
    case Switching::wormhole:
    case Switching::virtual_cut_through:
    case Switching::store_and_forward:
      break;
  }
  return make_input_queued_switch;
}

}  // namespace flitwave
