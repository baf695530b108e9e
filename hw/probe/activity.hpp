// What an input VC does in a cycle. It is worked out from the switch's state when someone asks, so it costs
// nothing otherwise.
#pragma once

#include <algorithm>
#include <span>

#include "flitwave/hw/router/switch.hpp"

namespace flitwave {

/// The numbers appear in waveforms; waves/vc_state.txt gives their names and colours.
enum class Activity : std::uint8_t {
  idle = 0,
  route = 1,
  vc_alloc = 2,
  moving = 3,
  no_vc = 4,
  no_credit = 5,
  lost_switch = 6,
  no_flit = 7,  // the packet holds the VC, and its next flit is still upstream
};

/// Valid during SwitchObserver::allocated, and for an empty switch.
inline Activity activity_of(const Switch& router, VcIndex index, std::span<const Crossing> grants) {
  const InputVc& vc = router.inputs()[index];
  const bool in_pipeline = router.now() < vc.ready_at;
  if (vc.state == VcState::idle) return vc.count == 0 ? Activity::idle : Activity::no_flit;
  if (vc.state == VcState::routed) return in_pipeline ? Activity::route : Activity::no_vc;
  if (std::ranges::find(grants, index, &Crossing::index) != grants.end()) return Activity::moving;
  if (in_pipeline && router.context().params.vc_to_switch_delay() > 0) return Activity::vc_alloc;
  if (vc.count == 0) return Activity::no_flit;
  return router.credits().can_send(vc.output, vc.output_vc) ? Activity::lost_switch : Activity::no_credit;
}

}  // namespace flitwave
