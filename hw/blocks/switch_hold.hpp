// Keeps a packet's crossbar connection into the next cycle, if its next flit is already in the buffer.
//
// The hold ends when the VC runs out of flits or credits. Keeping it then would block the other VCs of both
// ports, and could deadlock.
#pragma once

#include <span>
#include <vector>

#include "flitwave/hw/alloc/allocator.hpp"
#include "flitwave/hw/blocks/input_vcs.hpp"

namespace flitwave {

class SwitchHold {
 public:
  SwitchHold(unsigned inputs, unsigned outputs) : input_held_(inputs), output_held_(outputs) {}

  /// Removes the requests that need a held port, the holders' own included. Returns how many are left.
  std::size_t drop_blocked(std::span<Request> requests) const {
    const auto blocked = [&](const Request& request) {
      return input_held_[request.input] || output_held_[request.output];
    };
    return static_cast<std::size_t>(std::remove_if(requests.begin(), requests.end(), blocked) -
                                    requests.begin());
  }

  /// Appends a grant for each holder for which can_move(VcIndex) holds, and sets the next cycle's holds.
  /// Returns the new number of grants.
  std::size_t add_held_and_renew(const InputVcs& inputs, auto can_move, Request* grants, std::size_t count) {
    for (const Request& held : held_) {
      if (can_move(held.label)) grants[count++] = held;
    }
    reset();
    for (const Request& grant : std::span(grants, count)) {
      const InputVc& vc = inputs[grant.label];
      if (vc.count() == 1 || inputs.front(vc).tail()) continue;
      held_.push_back(grant);
      input_held_[grant.input] = output_held_[grant.output] = true;
    }
    return count;
  }

  void reset() {
    for (const Request& held : held_) input_held_[held.input] = output_held_[held.output] = false;
    held_.clear();
  }

 private:
  std::vector<Request> held_;
  std::vector<bool> input_held_;
  std::vector<bool> output_held_;
};

}  // namespace flitwave
