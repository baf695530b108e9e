#include "flitwave/tb/sim/simulation.hpp"

#include <algorithm>

#include "flitwave/hw/fabric/footprint.hpp"
#include "flitwave/tb/checks/deadlock.hpp"
#include "flitwave/tb/collective/exchange.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/job/account.hpp"
#include "flitwave/tb/job/background.hpp"
#include "flitwave/tb/plugin/culprit.hpp"
#include "flitwave/tb/sim/holdup.hpp"
#include "flitwave/tb/sim/huge_pages.hpp"
#include "flitwave/tb/sim/injectors.hpp"
#include "flitwave/tb/sim/job_patience.hpp"
#include "flitwave/tb/sim/steady_doubts.hpp"
#include "flitwave/tb/sim/steady_overload.hpp"
#include "flitwave/tb/sim/window_search.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

/// Only the hardware is told of a schedule's links, as the analysis takes no account of a packet's terminal.
FabricParams fabric_to_build(const Scenario& scenario) {
  FabricParams fabric = scenario.fabric;
  if (scenario.job && scenario.job->in_slots) fabric.routing = over_own_links(fabric.routing);
  return fabric;
}

}  // namespace

/// One pass through a scenario. Steady traffic has a warm-up, a window and a drain; where the lengths are
/// `auto`, a window whose figures cannot be trusted gives way to a longer or a later one.
class Simulation::Run {
 public:
  Run(Simulation& bench, std::span<Watcher* const> watchers)
      : bench_(bench),
        fabric_(bench.fabric_),
        scenario_(bench.scenario_),
        watchers_(watchers),
        steady_(finite() ? std::nullopt : std::optional(SteadyState(scenario_, bench.analysis_.bottleneck))),
        search_(scenario_.run, finite() ? 0 : steady_->fill_time),
        job_(scenario_.job
                 ? std::make_shared<JobWorkload>(*scenario_.job, scenario_.fabric, scenario_.workload_class,
                                                 scenario_.traffic.background.size())
                 : nullptr),
        workload_(make_workload()),
        injectors_(bench.terminals_, fabric_.topology(), scenario_.fabric.router.all_vc_sets(),
                   scenario_.collective ? std::optional<VcSet>(scenario_.workload_class) : std::nullopt,
                   *workload_, job_.get(), measurements_, watchers),
        monitor_(fabric_, bench.terminals_) {
    bench.terminals_.set_client(injectors_);
    measure(finite() ? Window{} : search_.first());
  }

  Results to_the_end() {
    for (Watcher* watcher : watchers_) watcher->run_started(window(), finite() || search_.fixed());
    std::optional<Status> status;
    while (!(status = before_cycle())) {
      if (skip_idle_cycles()) continue;
      bench_.drive_clock(true);
      for (Watcher* watcher : watchers_) watcher->cycle_ended(fabric_.now());
      bench_.drive_clock(false);
    }
    for (Watcher* watcher : watchers_) watcher->run_ended();
    return results(*status);
  }

 private:
  bool finite() const { return scenario_.traffic.finite(); }
  bool has_background() const { return !scenario_.traffic.background.empty(); }
  bool empty() const { return fabric_.packets().in_flight() == 0 && bench_.terminals_.idle(); }
  Measurement& measurement() { return measurements_.front(); }
  Window window() const { return measurements_.front().window(); }

  /// A drain may last for the window's length plus the latency of a lone packet.
  Cycle drain_deadline(Window window) const {
    return scenario_.run.drain ? window.until + window.cycles() + steady_->lone_latency : window.until;
  }

  std::shared_ptr<Workload> make_workload() const {
    const TerminalId terminals = fabric_.topology().terminals();
    if (has_background()) return with_background(*job_, scenario_.traffic, scenario_.fabric);
    if (job_) return job_;
    if (scenario_.collective) return scenario_.collective(scenario_.fabric);
    if (scenario_.trace) return make_trace_workload(*scenario_.trace);
    if (scenario_.traffic.flows.empty()) return make_directed_workload(scenario_.traffic, terminals);
    return make_flow_workload(scenario_.traffic, terminals, scenario_.fabric.seed,
                              finite() ? kNever : drain_deadline({0, search_.last_cycle()}));
  }

  void measure(Window window) {
    measurements_.clear();
    measurements_.emplace_back(scenario_.traffic, scenario_.fabric, window);
  }

  /// Moves between phases, and returns the verdict once there is one.
  std::optional<Status> before_cycle() {
    const Cycle now = fabric_.now();
    if (now == window().from) fabric_.clear_counters();
    if (bench_.failed_check_) return Status::check_failed;
    deadlock_ = monitor_.poll();
    if (deadlock_) return Status::deadlock;
    if (const std::optional<Status> verdict = finite() ? finite_verdict() : steady_verdict()) {
      deadlock_ = find_deadlock(fabric_);
      return deadlock_ ? Status::deadlock : verdict;
    }
    const bool stop = stop_requested() || std::ranges::any_of(watchers_, [&](Watcher* watcher) {
                        return watcher->wants_to_stop(now);
                      });
    return stop ? std::optional(Status::interrupted) : std::nullopt;
  }

  std::optional<Status> finite_verdict() {
    if (job_) job_->require_progress();
    if (has_background()) return job_->finished() ? drain_background() : give_up_on_job();
    return empty() && injectors_.next_wake() == kNever ? std::optional(Status::ok) : std::nullopt;
  }

  /// Background flows are measured until their job ends, and then drain.
  std::optional<Status> drain_background() {
    if (!measurement().closed()) {
      measurement().end_window(fabric_.now());
      close_window();
    }
    const bool at_cap = fabric_.now() >= scenario_.run.max_cycles.value_or(kNever);
    return !scenario_.run.drain || at_cap || measurement().all_delivered() ? std::optional(Status::ok)
                                                                           : std::nullopt;
  }

  std::optional<Status> give_up_on_job() {
    const std::optional<JobPatience::Ending> ending = patience_.give_up_on(*job_, fabric_.now());
    if (!ending) return std::nullopt;
    reason_ = ending->reason;
    return ending->status;
  }

  std::optional<Status> steady_verdict() {
    const Cycle now = fabric_.now();
    while (now >= window().until) {  // a longer window may end just as it takes over
      if (!measurement().closed()) end_window();
      if (now < drain_until_ && !measurement().all_delivered()) break;
      if (reason_) return Status::saturated;
      const std::optional<Doubt> doubt =
          find_doubt(*steady_, measurement().results(), measurement().backlog());
      if (!doubt) return Status::ok;
      if (change_window(*doubt)) continue;
      const bool could_search = !scenario_.run.measure || (doubt->transient && !scenario_.run.warmup);
      reason_ = doubt->reason + (could_search ? "; the search stopped at its cap, run.max_cycles" : "");
      return Status::unsettled;
    }
    return std::nullopt;
  }

  /// A window of twice the length keeps measuring through the drain, in case this one proves too short.
  void end_window() {
    const std::optional<Window> longer = search_.longer(window(), fabric_.flit_hops());
    if (longer) measurements_.push_back(measurement().doubled());
    close_window();
    reason_ = find_overload(*steady_, measurement().results(), measurement().backlog());
    if (reason_) diagnosis_ = find_holdup(fabric_, measurement().backlog(), window().cycles());
    drain_until_ = drain_deadline(window());
    if (longer && !reason_) drain_until_ = std::min(drain_until_, longer->until);
  }

  /// Returns false if the scenario's lengths, or the cap, leave no window that might remove the doubt.
  bool change_window(const Doubt& doubt) {
    const std::optional<Window> later =
        doubt.transient ? search_.later(window(), fabric_.now(), fabric_.flit_hops()) : std::nullopt;
    if (!later && measurements_.size() == 1) return false;
    for (Watcher* watcher : watchers_)
      watcher->window_changed(measurement().results(), later.value_or(measurements_.back().window()));
    if (later) {
      measure(*later);
    } else {
      measurements_.erase(measurements_.begin());
    }
    return true;
  }

  /// Short gaps are clocked through, so that a waveform shows them.
  bool skip_idle_cycles() {
    constexpr Cycle kShortGap = 64;
    idle_cycles_ = empty() && fabric_.idle() ? idle_cycles_ + 1 : 0;
    if (idle_cycles_ <= kShortGap) return false;
    const Cycle now = fabric_.now();
    const Cycle next_phase = now < window().from    ? window().from
                             : now < window().until ? window().until
                                                    : drain_until_;
    const Cycle cap = has_background() ? scenario_.run.max_cycles.value_or(kNever) : kNever;
    const Cycle gap = std::min({injectors_.next_wake(), next_phase, cap}) - now;
    fabric_.skip(gap);
    return gap > 0;
  }

  void close_window() {
    if (fabric_.now() < window().from) fabric_.clear_counters();  // the run ended in its warm-up
    measurement().close(fabric_, *workload_);
  }

  Results results(Status status) {
    if (!measurement().closed()) close_window();
    Results results = std::move(measurement()).take_results();
    results.status = status;
    if (status == Status::saturated || status == Status::unsettled) results.reason = reason_;
    results.cycles = fabric_.now();
    results.flit_hops = fabric_.flit_hops();
    results.fingerprint = injectors_.fingerprint();
    if (const auto& reassembly = bench_.terminals_.reassembly())
      results.hardware.reassembly_flits = reassembly->peak_flits();
    results.collective = workload_->figures();
    results.analysis = bench_.analysis_;
    if (status == Status::saturated && diagnosis_) explain_saturation(*diagnosis_, scenario_, results);
    results.deadlock = deadlock_;
    results.failed_check = bench_.failed_check_;
    if (job_) account_for_job(*job_, scenario_.fabric, results);
    if (results.status != Status::ok) results.makespan.reset();
    return results;
  }

  Simulation& bench_;
  Fabric& fabric_;
  const Scenario& scenario_;
  std::span<Watcher* const> watchers_;
  std::optional<SteadyState> steady_;  // none for finite traffic
  WindowSearch search_;
  std::shared_ptr<JobWorkload> job_;  // null unless the traffic is a job
  std::shared_ptr<Workload> workload_;
  std::vector<Measurement> measurements_;  // of the window and, while that drains, of a longer one
  Injectors injectors_;
  ProgressMonitor monitor_;
  JobPatience patience_{scenario_};
  Cycle drain_until_ = kNever;
  Cycle idle_cycles_ = 0;
  std::optional<std::string> reason_;
  std::optional<Diagnosis> diagnosis_;
  std::optional<Deadlock> deadlock_;
};

Simulation& Simulation::elaborate(const Scenario& scenario) {
  prefer_huge_pages(footprint(scenario.fabric).empty);
  return *new Simulation(scenario);
}

Simulation::Simulation(const Scenario& scenario)
    : scenario_(scenario),
      analysis_(scenario.traffic.background.empty() ? cheap_analysis(scenario.fabric, scenario.traffic)
                                                    : CheapAnalysis{}),
      fabric_("fabric", fabric_to_build(scenario)),
      terminals_("terminals", fabric_) {
  fabric_.clk_i(clk_);
  fabric_.rst_i(rst_);
  terminals_.clk_i(clk_);
  terminals_.rst_i(rst_);
  fabric_.on_failed_check(
      [this](const FailedCheck& failed) { failed_check_ = failed_check_.value_or(failed); });
}

Results Simulation::run(std::span<Watcher* const> watchers) {
  reset();
  return Run(*this, watchers).to_the_end();
}

void Simulation::drive_clock(bool level) {
  clk_.write(level);
  try {
    sc_core::sc_start(half_period_);
  } catch (const sc_core::sc_report& report) {
    if (std::string_view(report.get_msg()).starts_with(PluginError::kOpening))
      throw InputError(report.get_msg());
    throw;
  }
}

void Simulation::reset() {
  rst_.write(true);
  drive_clock(false);
  drive_clock(true);
  rst_.write(false);
  drive_clock(false);
  failed_check_.reset();
}

}  // namespace flitwave
