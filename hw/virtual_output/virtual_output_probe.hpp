// The probe of a switch with virtual output queues. They are too many to show one by one, so they are shown
// in groups: those of each input VC, and those from each input to each output. A group shows the queue that
// moves, or else the one whose packet came first.
#pragma once

#include "flitwave/hw/switch/vc_probe.hpp"
#include "flitwave/hw/virtual_output/virtual_output_core.hpp"

namespace flitwave {

class VirtualOutputProbe final : public VcProbe {
 public:
  VirtualOutputProbe(const ProbeSite& site, const VirtualOutputCore& core);

 private:
  using Queue = VirtualOutputCore::Queue;

  FlitCount input_capacity(Port port) const override { return core_.inputs().vc_capacity(port); }
  void read_vc(VcIndex index, VcSignals& values) override;
  void add_own_scopes(Address port, std::vector<Signal>& signals) const override;

  void read_pairs(Port input);
  bool shown_before(const Queue& queue, const Queue* other) const;

  const VirtualOutputCore& core_;
  std::vector<QueueSignals> pairs_;  // by input, then by output
  std::vector<const Queue*> shown_;  // per output, for one input at a time
};

}  // namespace flitwave
