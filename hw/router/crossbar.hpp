// The crossbar: takes the flit at the front of an input VC to an output port, at most one per output per
// cycle.
//
// The flit leaves its buffer in the cycle of its grant. The remaining switch_alloc and crossbar stages cannot
// stall, so they are modelled as part of the output link's latency. Any input reaches any output.
#pragma once

#include <cstdint>
#include <span>

#include "flitwave/hw/link/check.hpp"
#include "flitwave/hw/router/input_buffers.hpp"

namespace flitwave {

class Crossbar {
 public:
  explicit Crossbar(Port outputs) : outputs_(fixed_array<Output>(outputs)), size_(outputs) {}

  /// Where an output's flits go.
  FlitTap& downstream(Port output) { return outputs_[output].downstream; }

  /// Returns the flit, which stays readable until the next one arrives.
  template <Width kWidth = Width::any>
  const Flit& traverse(InputBuffers& inputs, const Crossing& crossing, Cycle now) {
    Output& output = outputs_[crossing.output];
    require(output.last_used != now, Check::crossbar_conflict, crossing.output);
    output.last_used = now;
    ++output.flits;
    return inputs.pop<kWidth>(crossing, now);
  }

  /// Traversals to one output since reset.
  std::uint64_t flits(Port output) const { return outputs_[output].flits; }

  void expect(Port output) const { prefetch(&outputs_[output]); }

  void reset() {
    for (Output& output : std::span(outputs_.get(), size_)) output = {.downstream = output.downstream};
  }

 private:
  struct alignas(kCacheLine) Output {
    Cycle last_used = -1;
    std::uint64_t flits = 0;
    FlitTap downstream;
  };

  FixedArray<Output> outputs_;
  Port size_;
};

}  // namespace flitwave
