// The crossbar: any input reaches any output, and an output takes at most one flit a cycle. It keeps nothing
// from one cycle to the next, so a core makes a fresh one in each.
//
// A flit leaves its buffer in the cycle of its grant. The rest of the switch_alloc and crossbar stages cannot
// stall, so they are modelled as the output stages of the link.
#pragma once

#include <bitset>

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/core/check.hpp"

namespace flitwave {

template <Width kWidth>
class Crossbar {
 public:
  /// `downstream` is whatever leads out of `output`.
  void traverse(const Flit& flit, Port output, Vc output_vc, auto&& downstream) {
    require(!used_[output], Check::crossbar_conflict, output);
    used_[output] = true;
    downstream.send(flit, output_vc);
  }

 private:
  std::bitset<kWidth == Width::one_word ? 64 : kMaxPorts> used_;
};

}  // namespace flitwave
