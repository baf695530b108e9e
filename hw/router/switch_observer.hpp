#pragma once

#include <span>

#include "flitwave/hw/link/packet.hpp"
#include "flitwave/hw/router/input_buffers.hpp"

namespace flitwave {

class DeflectionSwitch;
class Switch;
struct Passage;

/// Watches a switch without affecting it. A switch that holds no flit sleeps, and reports only arrivals.
class SwitchObserver {
 public:
  virtual ~SwitchObserver() = default;

  /// Arrivals are reported before the rising edge of the cycle in which they can be used.
  virtual void flit_arrived(const Switch& /*router*/, Port /*port*/, Flit /*flit*/) {}
  virtual void credit_arrived(const Switch& /*router*/, Port /*port*/, Vc /*vc*/) {}

  /// `candidates` is empty unless the route was chosen by weight.
  virtual void routed(const Switch& /*router*/, VcIndex /*input*/,
                      std::span<const Candidate> /*candidates*/) {}

  /// The cycle's decisions are made, and no flit has moved yet.
  virtual void allocated(const Switch& /*router*/, std::span<const Crossing> /*grants*/) {}

  virtual void was_reset(const Switch& /*router*/) {}

  /// All that a deflection switch reports.
  virtual void passed(const DeflectionSwitch& /*router*/, const Passage& /*passage*/) {}
};

}  // namespace flitwave
