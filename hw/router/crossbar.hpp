// The crossbar: takes the flit at the front of an input VC to an output port, at most one per output per
// cycle.
//
// The flit leaves its buffer in the cycle of its grant. The remaining switch_alloc and crossbar stages cannot
// stall, so they are modelled as part of the output link's latency. Any input reaches any output.
#pragma once

#include <cstdint>
#include <vector>

#include "flitwave/hw/link/check.hpp"
#include "flitwave/hw/router/input_buffers.hpp"

namespace flitwave {

class Crossbar {
 public:
  explicit Crossbar(Port outputs) : outputs_(outputs) {}

  /// The flit, relabelled with its output VC.
  Flit traverse(InputBuffers& inputs, VcIndex index, Cycle now) {
    const InputVc& vc = inputs[index];
    Output& output = outputs_[vc.output];
    require(output.last_used != now, Check::crossbar_conflict, vc.output);
    output.last_used = now;
    ++output.flits;
    Flit flit = inputs.pop(index, now);
    flit.vc = vc.output_vc;
    return flit;
  }

  /// Traversals to one output since reset.
  std::uint64_t flits(Port output) const { return outputs_[output].flits; }

  void reset() { std::ranges::fill(outputs_, Output{}); }

 private:
  struct Output {
    Cycle last_used = -1;
    std::uint64_t flits = 0;
  };

  std::vector<Output> outputs_;
};

}  // namespace flitwave
