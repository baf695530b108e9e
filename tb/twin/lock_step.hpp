// Runs the RTL beside some of the model's switches. Each RTL router gets the inputs of its switch, and must
// give that switch's outputs in every cycle. The first difference is the failed check `twin`.
#pragma once

#include <deque>

#include "flitwave/tb/twin/verilated_router.hpp"

namespace flitwave {

class LockStep final : public PinFollower {
 public:
  /// Throws InputError if the library's pins are not those of the design.
  LockStep(Fabric& fabric, const RtlDesign& design, const RouterLibrary& library,
           std::vector<RouterId> routers);

  const TwinResults& results() const { return results_; }

  /// Both sides' outputs at a port, for a waveform of the one router that this follows.
  std::vector<Signal> signals(Port port);

 private:
  /// A part of a port's outputs. The parts of a flit matter only while it is valid.
  struct Field {
    std::string name;
    Pin pin;
    unsigned stride;  // from one port to the next
    unsigned at;
    unsigned width;
  };

  /// One signal of a waveform.
  struct Shown {
    Field field;
    Port port;
    bool of_rtl;
    SignalValue value = kNoValue;
  };

  void edge(std::size_t index, const Pins& before, const Pins& after, Cycle now) override;
  void compare(RouterId router, const Pins& model, Cycle now);
  void fail(Address at, Cycle now, TwinDifference difference);

  std::vector<Field> fields_;
  std::vector<VerilatedRouter> twins_;
  Pins rtl_;  // the outputs of the latest to be clocked
  TwinResults results_;
  std::deque<Shown> shown_;
  SignalValue differs_ = 0;
};

}  // namespace flitwave
