// The crossbar: takes the flit at the front of an input VC to an output port, at most one per output per
// cycle. It keeps nothing from one cycle to the next.
//
// The flit leaves its buffer in the cycle of its grant. The remaining switch_alloc and crossbar stages cannot
// stall, so they are modelled as part of the output link's latency. Any input reaches any output.
#pragma once

#include <bitset>

#include "flitwave/hw/link/check.hpp"
#include "flitwave/hw/router/input_buffers.hpp"

namespace flitwave {

template <Width kWidth = Width::any>
class Crossbar {
 public:
  /// The flit stays in its buffer, for the caller to pop.
  void traverse(const InputVc& vc) {
    require(!used_[vc.output], Check::crossbar_conflict, vc.output);
    used_[vc.output] = true;
    ++vc.to->flits_sent;
    vc.to->downstream.post<Room::booked>(vc.front_flit(), vc.output_vc);
  }

 private:
  std::bitset<kWidth == Width::one_word ? 64 : kMaxPorts> used_;
};

}  // namespace flitwave
