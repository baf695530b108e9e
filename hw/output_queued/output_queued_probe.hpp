// The probe of a switch with output queues: that of its input-queued core, and three signals for each queue.
#pragma once

#include "flitwave/hw/input_queued/input_queued_probe.hpp"
#include "flitwave/hw/output_queued/output_queued_core.hpp"

namespace flitwave {

template <Width kWidth>
class OutputQueuedProbe final : public InputQueuedProbe {
 public:
  OutputQueuedProbe(const ProbeSite& site, const OutputQueuedCore<kWidth>& core)
      : InputQueuedProbe(site, core),
        whole_(core),
        queues_(std::size_t{core.outputs().credits().ports()} * site.config.router.vcs) {}

  void sample() override {
    if (!std::exchange(picked_, false)) read_queues();  // the switch is asleep
    InputQueuedProbe::sample();
  }

 private:
  CoreStep core_time() const override { return whole_.step_in(now()); }

  void add_own_vc_signals(Address port, Vc vc, std::vector<Signal>& signals) const override {
    const RouterParams& params = site_.config.router;
    list(queues_[port.port * params.vcs + vc], scope_of(port, vc) + ".output_",
         params.output_fifo_flits ? kMaxFlits : params.output_buffer_depth(), signals);
  }

  void links_granted(RouterId /*router*/) override {
    picked_ = true;
    read_queues();
  }

  void read_queues() {
    const unsigned vcs = site_.config.router.vcs;
    for (std::size_t index = 0; index < queues_.size(); ++index) {
      const auto port = static_cast<Port>(index / vcs);
      const auto vc = static_cast<Vc>(index % vcs);
      const FlitCount flits = whole_.outputs().flits(port, vc);
      queues_[index] = {
          static_cast<SignalValue>(whole_.output_activity(port, vc, now())), flits,
          flits == 0 ? kNoValue : site_.packets[whole_.outputs().front(port, vc).flit.packet].message.id};
    }
  }

  const OutputQueuedCore<kWidth>& whole_;
  std::vector<QueueSignals> queues_;  // per output VC
  bool picked_ = false;               // the outputs have picked their flits since the last sample
};

}  // namespace flitwave
