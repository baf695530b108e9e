// Kernel threads for actions that may wait. It grows to the most that ever wait at once.
#pragma once

#include <list>

#include <systemc>
// After the kernel's main header, which leaves this out unless a macro asks for it.
#include <sysc/kernel/sc_spawn.h>

#include "flitwave/hw/tlm/agenda.hpp"

namespace flitwave::bridge {

class ThreadPool {
 public:
  /// Actions start in the order given.
  void run(Action action) {
    queued_.push_back(std::move(action));
    if (queued_.size() + running_.size() > threads_) {
      ++threads_;
      sc_core::sc_spawn([this] { work(); });
    }
    work_queued_.notify();
  }

 private:
  [[noreturn]] void work() {
    while (true) {
      while (queued_.empty()) sc_core::wait(work_queued_);
      const auto action = queued_.begin();
      running_.splice(running_.end(), queued_, action);
      (*action)();
      running_.erase(action);
    }
  }

  std::list<Action> queued_;
  std::list<Action> running_;  // owned here, as the stack of a suspended thread is never unwound
  std::size_t threads_ = 0;
  sc_core::sc_event work_queued_;
};

}  // namespace flitwave::bridge
