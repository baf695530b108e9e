// Follows some of the model's switches, and works out what the RTL's pins must carry in each cycle.
//
// The model's flits have no data, so each gets bits that follow from its packet and its place in it.
#pragma once

#include <array>
#include <vector>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/rtl/bits.hpp"
#include "flitwave/tb/rtl/design.hpp"
#include "flitwave/tb/stats/watcher.hpp"

namespace flitwave {

/// One router's pins in one cycle, by Pin. What carries nothing is zero.
using Pins = std::array<Bits, kPinNames.size()>;

Pins blank_pins(const RtlDesign& design);

class PinFollower : public Watcher, private SwitchObserver {
 public:
  PinFollower(Fabric& fabric, const RtlDesign& design, std::vector<RouterId> routers);

 protected:
  /// The rising edge that began the cycle `now`, for routers_[index]: the inputs that it took in, and the
  /// outputs that it brought. An idle fabric may skip cycles, which changes nothing in the RTL either.
  virtual void edge(std::size_t index, const Pins& before, const Pins& after, Cycle now) = 0;

  void run_started(Window window, bool fixed) override;
  void cycle_ended(Cycle now) override;
  void run_ended() override;

  Fabric& fabric_;
  const RtlDesign& design_;
  const std::vector<RouterId> routers_;  // in rising order

 private:
  void flit_arrived(RouterId router, Port port, Flit flit) override;
  void credit_arrived(RouterId router, Port port, Vc vc) override;
  void routed(RouterId router, Crossing route, PacketSlot packet,
              std::span<const Candidate> candidates) override;
  void switch_granted(RouterId router, std::span<const Crossing> grants) override;
  void departed(RouterId router, const Departure& departure) override;

  /// The pins so many cycles from the one that the model is in, or about to begin.
  Pins& pins(RouterId router, int cycles_on);
  void put_flit(Bits& valid, Bits& flits, Port port, Flit flit) const;

  static constexpr std::size_t kCyclesKept = 4;  // from an arrival's wire to a departure's
  std::vector<std::array<Pins, kCyclesKept>> pins_;
  std::size_t edges_ = 0;
  std::pair<std::size_t, Address> latest_draw_;  // its edge, and where
};

}  // namespace flitwave
