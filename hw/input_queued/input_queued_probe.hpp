#pragma once

#include "flitwave/hw/input_queued/queue_inspector.hpp"
#include "flitwave/hw/switch/vc_probe.hpp"

namespace flitwave {

/// The probe of a switch whose input VCs are FIFOs.
class InputQueuedProbe : public VcProbe {
 public:
  InputQueuedProbe(const ProbeSite& site, const auto& core)
      : VcProbe(site, core.link_credits()), core_(core.fifo_core().inspector()) {}

 private:
  virtual CoreStep core_time() const { return now(); }

  FlitCount input_capacity(Port port) const override { return core_.inputs.vc_capacity(port); }

  void read_vc(VcIndex index, VcSignals& values) override {
    const InputVc& vc = core_.inputs[index];
    values.state = static_cast<SignalValue>(core_.activity_of(vc, core_time()));
    values.occupancy = vc.count();
    if (vc.state() == VcState::idle) values.held = {};
  }

  QueueInspector core_;
};

}  // namespace flitwave
