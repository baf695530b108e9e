// Keeps a crossbar connection for the rest of a packet, for as long as its flits follow without a gap.
//
// The hold ends when the VC runs out of flits or credits. Keeping it then would block the other VCs of both
// ports, and could deadlock.
#pragma once

#include <span>
#include <vector>

#include "flitwave/hw/router/allocation.hpp"

namespace flitwave {

class SwitchHold {
 public:
  SwitchHold(unsigned inputs, unsigned outputs) : input_held_in_(inputs, -1), output_held_in_(outputs, -1) {}

  /// Claims this cycle's held ports, and writes the connections that can carry a flit to `grants`.
  std::size_t resume(const Datapath& path, Request* grants) {
    std::size_t count = 0;
    for (const Request& held : held_) {
      input_held_in_[held.input] = output_held_in_[held.output] = path.now;
      const InputVc& vc = path.inputs[held.label];
      if (path.credits.can_send(vc.output, vc.output_vc)) grants[count++] = held;
    }
    return count;
  }

  bool blocks(const Request& request, Cycle now) const {
    return input_held_in_[request.input] == now || output_held_in_[request.output] == now;
  }

  void hold(const Datapath& path, std::span<const Request> grants) {
    held_.clear();
    for (const Request& grant : grants) {
      const InputVc& vc = path.inputs[grant.label];
      if (vc.count > 1 && !path.inputs.front(vc).tail()) held_.push_back(grant);
    }
  }

  void reset() {
    held_.clear();
    std::ranges::fill(input_held_in_, -1);
    std::ranges::fill(output_held_in_, -1);
  }

 private:
  std::vector<Request> held_;
  std::vector<Cycle> input_held_in_;
  std::vector<Cycle> output_held_in_;
};

}  // namespace flitwave
