#include "flitwave/tb/sim/simulation.hpp"

#include <algorithm>
#include <limits>

#include "flitwave/hw/fabric/footprint.hpp"
#include "flitwave/tb/checks/deadlock.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/sim/huge_pages.hpp"
#include "flitwave/tb/sim/injectors.hpp"
#include "flitwave/tb/stats/hardware_counters.hpp"
#include "flitwave/tb/trace/trace_workload.hpp"

namespace flitwave {

/// One pass through a scenario: warm-up, the measurement window, and the drain.
class Simulation::Run {
 public:
  Run(Simulation& bench, std::span<Watcher* const> watchers)
      : bench_(bench),
        fabric_(bench.fabric_),
        scenario_(bench.scenario_),
        watchers_(watchers),
        window_(finite() ? Window{}
                         : Window{scenario_.run.warmup, scenario_.run.warmup + scenario_.run.measure}),
        deadline_(finite() || !scenario_.run.drain
                      ? window_.until
                      : window_.until + scenario_.run.measure + lone_latency_bound(scenario_.fabric)),
        workload_(make_workload()),
        measurement_(scenario_.traffic, scenario_.fabric, window_),
        injectors_(bench.terminals_, fabric_.topology(), scenario_.fabric.router.vc_sets, *workload_,
                   measurement_, watchers),
        monitor_(fabric_) {
    bench.terminals_.set_client(injectors_);
  }

  Results to_the_end() {
    std::optional<Status> status;
    while (!(status = before_cycle())) {
      if (skip_idle_cycles()) continue;
      bench_.drive_clock(true);
      for (Watcher* watcher : watchers_) watcher->cycle_ended(fabric_.now());
      bench_.drive_clock(false);
    }
    return results(*status);
  }

 private:
  bool finite() const { return scenario_.traffic.finite(); }
  bool empty() const { return fabric_.context().packets.in_flight() == 0 && bench_.terminals_.idle(); }

  std::unique_ptr<Workload> make_workload() const {
    const TerminalId terminals = fabric_.topology().terminals();
    if (scenario_.collective) return scenario_.collective(scenario_.fabric);
    if (scenario_.trace) return make_trace_workload(*scenario_.trace);
    if (scenario_.traffic.flows.empty()) return make_directed_workload(scenario_.traffic, terminals);
    return make_flow_workload(scenario_.traffic, terminals, scenario_.fabric.seed, deadline_);
  }

  /// Moves between phases, and returns the verdict once there is one.
  std::optional<Status> before_cycle() {
    const Cycle now = fabric_.now();
    if (now == window_.from) counters_.emplace(fabric_);
    if (now == window_.until) close_window();
    if (bench_.fault_) return Status::check_failed;
    deadlock_ = monitor_.poll();
    if (deadlock_) return Status::deadlock;
    if (const std::optional<Status> verdict = verdict_if_over()) {
      deadlock_ = find_deadlock(fabric_);
      return deadlock_ ? Status::deadlock : verdict;
    }
    const bool stop = stop_requested() || std::ranges::any_of(watchers_, [&](Watcher* watcher) {
                        return watcher->wants_to_stop(now);
                      });
    return stop ? std::optional(Status::interrupted) : std::nullopt;
  }

  std::optional<Status> verdict_if_over() const {
    if (finite())
      return empty() && injectors_.next_wake() == kNever ? std::optional(Status::ok) : std::nullopt;
    if (fabric_.now() < window_.until) return std::nullopt;
    if (!scenario_.run.drain || measurement_.all_delivered()) {
      return measurement_.sources_fell_behind() ? Status::saturated : Status::ok;
    }
    return fabric_.now() >= deadline_ ? std::optional(Status::saturated) : std::nullopt;
  }

  /// Short gaps are clocked through, so that a waveform shows them.
  bool skip_idle_cycles() {
    constexpr Cycle kShortGap = 64;
    idle_cycles_ = empty() && fabric_.idle() ? idle_cycles_ + 1 : 0;
    if (idle_cycles_ <= kShortGap) return false;
    const Cycle now = fabric_.now();
    const Cycle next_phase = now < window_.from    ? window_.from
                             : now < window_.until ? window_.until
                                                   : deadline_;
    const Cycle gap = std::min(injectors_.next_wake(), next_phase) - now;
    fabric_.skip(gap);
    return gap > 0;
  }

  void close_window() {
    if (hardware_) return;
    if (!counters_) counters_.emplace(fabric_);
    hardware_ = counters_->read();
    measurement_.close(fabric_.now(), *workload_);
  }

  Results results(Status status) {
    close_window();
    Results results = measurement_.results();
    results.status = status;
    results.cycles = fabric_.now();
    results.flit_hops = fabric_.flit_hops();
    results.hardware = std::move(*hardware_);
    if (const auto& reassembly = bench_.terminals_.reassembly())
      results.hardware.reassembly_flits = reassembly->peak_flits();
    results.collective = workload_->figures();
    results.deadlock = deadlock_;
    results.fault = bench_.fault_;
    if (status != Status::ok) results.makespan.reset();
    return results;
  }

  Simulation& bench_;
  Fabric& fabric_;
  const Scenario& scenario_;
  std::span<Watcher* const> watchers_;
  Window window_;
  Cycle deadline_;
  std::unique_ptr<Workload> workload_;
  Measurement measurement_;
  Injectors injectors_;
  ProgressMonitor monitor_;
  Cycle idle_cycles_ = 0;
  std::optional<HardwareCounters> counters_;
  std::optional<HardwareStats> hardware_;
  std::optional<Deadlock> deadlock_;
};

Simulation& Simulation::elaborate(const Scenario& scenario) {
  prefer_huge_pages(estimated_bytes(scenario.fabric, std::numeric_limits<double>::infinity()));
  return *new Simulation(scenario);
}

Simulation::Simulation(const Scenario& scenario)
    : scenario_(scenario), fabric_("fabric", scenario.fabric), terminals_("terminals", fabric_) {
  fabric_.clk_i(clk_);
  fabric_.rst_i(rst_);
  terminals_.clk_i(clk_);
  terminals_.rst_i(rst_);
  fabric_.on_fault([this](const Fault& fault) { fault_ = fault_.value_or(fault); });
}

Results Simulation::run(std::span<Watcher* const> watchers) {
  reset();
  return Run(*this, watchers).to_the_end();
}

void Simulation::drive_clock(bool level) {
  clk_.write(level);
  sc_core::sc_start(half_period_);
}

void Simulation::reset() {
  rst_.write(true);
  drive_clock(false);
  drive_clock(true);
  rst_.write(false);
  drive_clock(false);
  fault_.reset();
}

}  // namespace flitwave
