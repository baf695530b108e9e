// The shell around a core: its process, its clock gate and its ends of the links.
#pragma once

#include "flitwave/hw/link/clock_gate.hpp"
#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

/// A core's `step` may throw CheckError. Its probe is built from a ProbeSite and the core. `Whole` is the
/// class that derives from this one: it takes the flits in, and may prefetch.
template <class Whole, class Core, class CoreProbe>
class Shell : public Switch, protected FlitReceiver, private CreditReceiver {
 public:
  Shell(const sc_core::sc_module_name& name, const SwitchSite& site, const Wires& wires, RunOrder& order)
      : Switch(name),
        site_{*this, site.id, site.config, site.packets, wires},
        workspace_(site.workspace),
        wires_(wires),
        order_(order),
        core_(site) {
    FLITWAVE_HAS_PROCESS(Shell);
    SC_METHOD(cycle);
    gate_.gate_latest_process();
    sensitive << clk_i.pos();
    dont_initialize();
  }

  void wake() final { gate_.open(); }

  void reset() final {
    core_.reset();
    hops_before_clear_ = 0;
    gate_.close();
  }

  void add_observer(SwitchObserver& observer) final { core_.add_observer(observer); }
  void remove_observer(SwitchObserver& observer) final { core_.remove_observer(observer); }

  SwitchCounters counters() const final {
    SwitchCounters counters = core_.counters(wires_.now());
    counters.flits_sent.resize(ports());
    for (Port port = 0; port < ports(); ++port) counters.flits_sent[port] = core_.flits_sent(port);
    return counters;
  }

  void clear_counters() final {
    hops_before_clear_ = flit_hops();
    core_.clear_counters(wires_.now());
  }

  std::uint64_t flit_hops() const final {
    std::uint64_t hops = hops_before_clear_;
    for (Port port = 0; port < ports(); ++port) hops += core_.flits_sent(port);
    return hops;
  }

  void list_queues(std::vector<QueueState>& queues) const final { core_.list_queues(wires_.now(), queues); }
  std::unique_ptr<Probe> make_probe() final { return std::make_unique<CoreProbe>(site_, core_); }

 protected:
  [[gnu::noinline]] void report(Check check, Port port) const {
    workspace_.on_failed_check({check, {site_.id, port}, wires_.now()});
  }

  ProbeSite site_;
  const Workspace& workspace_;
  std::uint64_t hops_before_clear_ = 0;

  // What every cycle uses comes last, from the start of a cache line.
  alignas(kCacheLine) const bool* in_reset_ = nullptr;  // the value of rst_i, without a call through the port
  const Wires& wires_;
  RunOrder& order_;
  std::array<const Shell*, 3> runs_next_{this, this, this};
  alignas(kCacheLine) ClockGate gate_;  // an arrival opens it, so it shares a line with the start of the core
  Core core_;

 private:
  FLITWAVE_HOT void cycle() {
    if (*in_reset_) [[unlikely]] {
      return reset_and_record_order();
    }
    if (order_.most_are_awake) static_cast<const Whole*>(this)->prefetch_next_switches();
    try {
      if (!core_.step(wires_.now())) gate_.close();
    } catch (const CheckError& error) {
      report(error.check, error.port);
    }
  }

  /// Resets, and learns the kernel's run order: this switch follows the last three that were reset.
  [[gnu::noinline]] void reset_and_record_order() {
    auto& latest = order_.latest_reset;
    for (std::size_t back = 0; back < latest.size(); ++back) {
      if (auto* const earlier = dynamic_cast<Shell*>(latest[back])) earlier->runs_next_[back] = this;
    }
    latest = {this, latest[0], latest[1]};
    reset();
  }

  Port ports() const { return static_cast<Port>(links->outputs.size()); }

  // A link's ports exist only once both its ends are attached, hence the two phases.

  void end_of_elaboration() final {
    for (Port port = 0; port < ports(); ++port) {
      links->inputs[port]->attach_receiver(*this, port);
      links->outputs[port].attach_sender(*this, port);
    }
  }

  void start_of_simulation() override {
    in_reset_ = &rst_i.read();
    for (Port port = 0; port < ports(); ++port) {
      core_.connect(port, this, links->inputs[port]->credit_port(), links->outputs[port].flit_port());
    }
  }

  std::span<CreditCounter> output_vcs(Port port) final { return core_.output_vcs(port); }

  void receive_credit(Port port, Vc vc) final {
    if (!core_.receive_credit(port, vc)) report(Check::credit_overflow, port);
  }
};

/// Hands the core each flit by a call of its own, which may throw CheckError.
template <class Core, class CoreProbe>
class PlainShell final : public Shell<PlainShell<Core, CoreProbe>, Core, CoreProbe> {
 public:
  using Shell<PlainShell, Core, CoreProbe>::Shell;
  static void prefetch_next_switches() {}

 private:
  void receive_flit(Port port, Flit flit) override {
    try {
      this->core_.receive_flit(port, flit, this->wires_.now());
    } catch (const CheckError& error) {
      this->report(error.check, error.port);
    }
    this->wake();
  }
};

}  // namespace flitwave
