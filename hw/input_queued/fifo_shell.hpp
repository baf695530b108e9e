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
    prefetch_lines<Core::kHotLines>(&running_after(2).in_reset_);  // the first of the hot members

    const FifoShell& second = running_after(1);
    second.gate_.prefetch();
    second.core_.fifo_core().switch_allocator().prefetch();
    if constexpr (Core::kIsNarrow) {  // a wide switch has too many busy VCs to guess at
      second.core_.fifo_core().inputs().for_lowest_and_highest_busy(
          [](const InputVc& vc) { prefetch_lines(&vc); });
      if (!this->order_.outgrows_cache) return;

      const Core& whole = running_after(0).core_;
      const auto& next = whole.fifo_core();
      next.inputs().for_lowest_and_highest_busy([&](const InputVc& vc) {
        prefetch_lines(&next.inputs().front(vc));
        prefetch_lines(&next.inputs().port(vc.input()));
        next.credits().prefetch(vc.output());
        if constexpr (requires { whole.outputs(); }) whole.outputs().prefetch(vc.output());
      });
    }
  }

 private:
  const FifoShell& running_after(std::size_t others) const {
    return static_cast<const FifoShell&>(*this->runs_next_[others]);
  }

  FlitInlet* inlet(Port port) override { return &this->core_.inlet(port); }
  DeliverFlits* batch_delivery() const override { return deliver; }

  static InputPort& port_of(const FlitArrival& arrival) { return static_cast<InputPort&>(*arrival.inlet); }
  static FifoShell& owner_of(const FlitArrival& arrival) {
    return static_cast<FifoShell&>(*port_of(arrival).owner);
  }

  /// A batch belongs to one fabric, so its cycle and its PacketPool are read once.
  FLITWAVE_HOT static void deliver(std::span<const FlitArrival> arrivals) {
    const FifoShell& first = owner_of(arrivals.front());
    const PacketPool& packets = first.site_.packets;
    const PacketSlot slots = packets.slots();
    const CoreStep now = first.site_.config.core_clock.first_step(first.wires_.now());
    const FlitArrival* const prefetch_until =
        arrivals.data() + std::max<std::ptrdiff_t>(std::ssize(arrivals) - kPrefetchDistance, 0);
    for (const FlitArrival& arrival : arrivals) {
      if (&arrival < prefetch_until) {
        prefetch_lines((&arrival)[kPrefetchDistance].inlet);
        const FlitArrival& later = (&arrival)[kPrefetchDistance / 2];
        prefetch_lines(port_of(later).vcs + later.flit.vc);
        prefetch_lines(&owner_of(later).gate_);
      }
      InputPort& port = port_of(arrival);
      FifoShell& owner = owner_of(arrival);
      if (arrival.flit.packet >= slots) [[unlikely]] {
        owner.report(Check::flit_once, port.number());
      } else if (!owner.core_.receive_flit(port, arrival.flit, now)) [[unlikely]] {
        owner.report(Check::buffer_overflow, port.number());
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
