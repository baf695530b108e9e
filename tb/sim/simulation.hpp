// The testbench: a fabric with its terminals, clock and reset.
#pragma once

#include <span>

#include "flitwave/hw/terminal/terminals.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/results.hpp"
#include "flitwave/tb/stats/watcher.hpp"

namespace flitwave {

class Simulation {
 public:
  /// SystemC elaborates once per process, so a process can call this once. The simulation lives to the end of
  /// the process, which also spares a large fabric the kernel's slow tear-down. The scenario must outlive it.
  static Simulation& elaborate(const Scenario& scenario);

  Fabric& fabric() { return fabric_; }

  void reset();

  /// Resets the hardware and runs the scenario, until its end or a request to stop. A further call replays
  /// it, cycle for cycle. Throws InputError if a job turns out to be unable to finish.
  Results run(std::span<Watcher* const> watchers = {});

 private:
  class Run;

  explicit Simulation(const Scenario& scenario);
  void drive_clock(bool level);

  const Scenario& scenario_;
  CheapAnalysis analysis_;
  sc_core::sc_signal<bool> clk_{"clk"};
  sc_core::sc_signal<bool> rst_{"rst"};
  Fabric fabric_;
  Terminals terminals_;
  sc_core::sc_time half_period_{0.5, sc_core::SC_NS};  // the kernel's time is never reported
  std::optional<FailedCheck> failed_check_;
};

}  // namespace flitwave
