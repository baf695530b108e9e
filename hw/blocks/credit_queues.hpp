// Credits on their way out of a core that is faster than its links. In each cycle an input returns the
// credits of one step of the core, and those of later steps wait.
#pragma once

#include <vector>

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/core/core_clock.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class CreditQueues {
 public:
  explicit CreditQueues(Port ports) : queues_(ports) {}

  bool empty() const { return waiting_ == 0; }

  /// A flit has left this VC.
  void push(const InputPort& port, Vc vc, CoreStep step) {
    queues_[port.number()].push({&port.upstream, vc, step});
    ++waiting_;
  }

  /// To be called once a cycle.
  void send() {
    for (Fifo<Credit>& queue : queues_) {
      if (queue.empty()) continue;
      for (const CoreStep step = queue.front().step; !queue.empty() && queue.front().step == step;
           --waiting_) {
        const Credit credit = queue.pop();
        credit.upstream->send(credit.vc);
      }
    }
  }

  void reset() {
    for (Fifo<Credit>& queue : queues_) queue.clear();
    waiting_ = 0;
  }

 private:
  struct Credit {
    const CreditPort* upstream;
    Vc vc;
    CoreStep step;
  };

  std::vector<Fifo<Credit>> queues_;  // per input
  std::size_t waiting_ = 0;
};

}  // namespace flitwave
