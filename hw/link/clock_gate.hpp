// Gates the clock of one process, so that a module with nothing to do costs nothing.
#pragma once

#include <systemc>

#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

class ClockGate {
 public:
  /// Gates the process that was declared last, so call it just after SC_METHOD.
  void gate_latest_process() { process_ = sc_core::sc_get_current_process_handle(); }

  /// Starts loading the part of the kernel's record that it reads to run the process, as SystemC 2.3
  /// lays it out. Under another version the guess may be less useful, but it does no harm.
  void prefetch() const {
    prefetch_lines<4>(reinterpret_cast<const char*>(process_.get_process_object()) + 2 * kCacheLine);
  }

  /// Lets the next rising edge through.
  void open() {
    if (!closed_) [[likely]] {
      return;
    }
    closed_ = false;
    process_.enable();
  }

  void close() {
    closed_ = true;
    process_.disable();
  }

 private:
  sc_core::sc_process_handle process_;
  bool closed_ = false;
};

}  // namespace flitwave
