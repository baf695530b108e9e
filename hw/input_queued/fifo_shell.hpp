// The shell of a switch whose input VCs are FIFOs. It takes flits in batches, straight into their VCs, and
// does all the prefetching.
#pragma once

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/switch/shell.hpp"

namespace flitwave {

/// The core's `fifo_core` is an InputQueuedCore.
template <class Core, class CoreProbe>
class FifoShell final : public Shell<FifoShell<Core, CoreProbe>, Core, CoreProbe> {
 public:
  using Shell<FifoShell, Core, CoreProbe>::Shell;

  /// In a large busy fabric a switch has left the cache by the time that it runs again, so each one loads the
  /// state of the three that follow it. The loads form a pipeline: each step follows only pointers that the
  /// step before has brought in. Nothing here changes a result.
  void prefetch_next_switches() const {
    prefetch_lines<Core::kHotLines>(&running_after(2).gate_);  // the hot members, which start at `gate_`

    const FifoShell& second = running_after(1);
    second.gate_.prefetch();
    second.core_.fifo_core().credits().prefetch();
    second.core_.fifo_core().switch_allocator().prefetch();
    if constexpr (Core::kIsNarrow) {  // a wide switch has too many busy VCs to guess at
      second.core_.fifo_core().inputs().for_lowest_and_highest_busy(
          [](const InputVc& vc) { prefetch_lines(&vc); });

      const Core& whole = running_after(0).core_;
      const auto& next = whole.fifo_core();
      next.inputs().for_lowest_and_highest_busy([&](const InputVc& vc) {
        vc.prefetch_downstream();
        vc.prefetch_port_and_ring();
        if constexpr (requires { whole.outputs(); }) whole.outputs().prefetch(vc.output());
      });
      next.inputs().for_each_waiting(VcState::routed, [&](std::size_t index) {
        const Port output = next.inputs()[index].output();
        next.credits().prefetch(output);
        next.vc_allocator().prefetch(index, next.inputs().index_of(output, 0));
      });
    }
  }

 private:
  const FifoShell& running_after(std::size_t others) const {
    return static_cast<const FifoShell&>(*this->runs_next_[others]);
  }

  FlitInlet* inlet(Port port, Vc vc) override {
    return vc < this->site_.config.router.vcs ? &this->core_.inlet(port, vc) : nullptr;
  }

  DeliverFlits* batch_delivery() const override { return deliver; }

  /// Only a flit for a VC that does not exist comes this way.
  void receive_flit(Port port, Flit /*flit*/) override { this->report(Check::buffer_overflow, port); }

  static InputVc& vc_of(const FlitArrival& arrival) { return static_cast<InputVc&>(*arrival.inlet); }
  static FifoShell& owner_of(const InputVc& vc) { return static_cast<FifoShell&>(*vc.port().owner); }

  /// A batch belongs to one fabric, so its cycle and its pool are read once.
  FLITWAVE_HOT static void deliver(std::span<const FlitArrival> arrivals) {
    const FifoShell& first = owner_of(vc_of(arrivals.front()));
    const PacketPool& packets = first.site_.packets;
    const PacketSlot slots = packets.slots();
    const CoreStep now = first.site_.config.core_clock.first_step(first.wires_.now());
    const FlitArrival* const end = arrivals.data() + arrivals.size();
    for (const FlitArrival& arrival : arrivals) {
      if (end - &arrival > kPrefetchDistance) {
        prefetch_lines((&arrival)[kPrefetchDistance].inlet);
        vc_of((&arrival)[kPrefetchDistance / 2]).prefetch_port_and_ring();
      }
      InputVc& vc = vc_of(arrival);
      FifoShell& owner = owner_of(vc);
      if (arrival.flit.packet >= slots) [[unlikely]] {
        owner.report(Check::flit_once, vc.input());
      } else if (!owner.core_.receive_flit(vc, arrival.flit, now)) [[unlikely]] {
        owner.report(Check::buffer_overflow, vc.input());
      } else {
        packets.prefetch(arrival.flit.packet);
        owner.wake();
      }
    }
  }
};

/// Builds the shell around the core of the right width.
template <template <Width> class Core, class NarrowProbe, class WideProbe = NarrowProbe>
std::unique_ptr<Switch> make_fifo_switch(const char* name, const SwitchSite& site, const Wires& wires,
                                         RunOrder& order) {
  if (site.ports() * site.config.router.vcs <= 64)
    return std::make_unique<FifoShell<Core<Width::one_word>, NarrowProbe>>(name, site, wires, order);
  return std::make_unique<FifoShell<Core<Width::any>, WideProbe>>(name, site, wires, order);
}

}  // namespace flitwave
