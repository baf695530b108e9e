// The probe of a deflection switch. A flit shows at its input in the cycle in which it is given a port, and
// at its output once the pipeline would have it there.
#pragma once

#include "flitwave/hw/deflection/deflection_core.hpp"
#include "flitwave/hw/switch/probe.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class DeflectionProbe final : public Probe {
 public:
  DeflectionProbe(const ProbeSite& site, const DeflectionCore& core);

  std::vector<Signal> signals() const override;
  void sample() override;

 private:
  struct Side {
    LinkSignals link;
    SignalValue flit = kNoValue;
    SignalValue other_port = kNoValue;  // an input's output, or an output's input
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

  void departed(RouterId router, const Departure& departure) override;
  void was_reset(RouterId /*router*/) override { leaving_.clear(); }

  std::vector<Sides> ports_;
  std::vector<Sides> coming_;  // gathered for the next sample
  Fifo<Leaving> leaving_;
};

}  // namespace flitwave
