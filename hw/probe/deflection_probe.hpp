// The probe of a deflection switch. A flit shows at its input in the cycle in which it is given a port, and
// at its output once the pipeline would have it there.
#pragma once

#include "flitwave/hw/probe/probe.hpp"

namespace flitwave {

class DeflectionProbe final : public Probe, private SwitchObserver {
 public:
  explicit DeflectionProbe(DeflectionSwitch& router);
  ~DeflectionProbe() override { router_.remove_observer(*this); }

  std::vector<Signal> signals() const override;
  void sample() override;

 private:
  struct Side {
    LinkSignals link;
    SignalValue flit = kNoValue;
    SignalValue other_port = kNoValue;
    SignalValue deflected = kNoValue;
  };

  struct Sides {
    Side in;
    Side out;
  };

  struct Leaving {
    Cycle at;
    Port output;
    Side side;
  };

  void passed(const DeflectionSwitch& router, const Passage& passage) override;

  DeflectionSwitch& router_;
  std::vector<Sides> ports_;
  std::vector<Sides> coming_;  // gathered for the next sample
  Fifo<Leaving> leaving_;
};

}  // namespace flitwave
