// Runs actions at their times, and those of one time in the order of posting.
//
// This honours timing annotations. It also keeps the ports from calling a socket while inside a call from it.
#pragma once

#include <functional>
#include <map>

#include <systemc>

#include "flitwave/hw/link/process.hpp"

namespace flitwave::bridge {

using Action = std::function<void()>;

class Agenda : public sc_core::sc_module {
 public:
  explicit Agenda(const sc_core::sc_module_name& name) : sc_module(name) {
    FLITWAVE_HAS_PROCESS(Agenda);
    SC_METHOD(run_due);
    sensitive << due_;
    dont_initialize();
  }

  void post(const sc_core::sc_time& delay, Action action) {
    actions_.emplace(sc_core::sc_time_stamp() + delay, std::move(action));
    if (!running_) due_.notify(delay);
  }

  void post(Action action) { post(sc_core::SC_ZERO_TIME, std::move(action)); }

 private:
  void run_due() {
    const sc_core::sc_time& now = sc_core::sc_time_stamp();
    running_ = true;
    while (!actions_.empty() && actions_.begin()->first <= now) actions_.extract(actions_.begin()).mapped()();
    running_ = false;
    if (!actions_.empty()) due_.notify(actions_.begin()->first - now);
  }

  std::multimap<sc_core::sc_time, Action> actions_;
  sc_core::sc_event due_;
  bool running_ = false;
};

}  // namespace flitwave::bridge
