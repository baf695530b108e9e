// The shell around a core: its process, its clock gate and its ends of the links. The input-queued switch has
// a shell of its own, which takes flits in batches and prefetches.
#pragma once

#include "flitwave/hw/link/clock_gate.hpp"
#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

/// A core's `step`, `receive_flit` and `receive_credit` may throw CheckError. Its probe is built from a
/// ProbeSite and the core.
template <class Core, class CoreProbe>
class Shell final : public Switch, private FlitReceiver, private CreditReceiver {
 public:
  Shell(const sc_core::sc_module_name& name, const SwitchSite& site, const Wires& wires)
      : Switch(name, site.ports()),
        site_{*this, site.id, site.config, site.packets, wires},
        workspace_(site.workspace),
        core_(site) {
    FLITWAVE_HAS_PROCESS(Shell);
    SC_METHOD(cycle);
    gate_.gate_latest_process();
    sensitive << clk_i.pos();
    dont_initialize();
  }

  static std::unique_ptr<Switch> make(const char* name, const SwitchSite& site, const Wires& wires) {
    return std::make_unique<Shell>(name, site, wires);
  }

  void wake() override { gate_.open(); }

  void reset() override {
    core_.reset();
    clear_flit_counts();
    gate_.close();
  }

  void add_observer(SwitchObserver& observer) override { core_.add_observer(observer); }
  void remove_observer(SwitchObserver& observer) override { core_.remove_observer(observer); }
  SwitchCounters counters() const override { return with_flit_counts(core_.counters(now())); }

  void clear_counters() override {
    core_.clear_counters(now());
    clear_flit_counts();
  }

  void list_queues(std::vector<QueueState>& queues) const override { core_.list_queues(now(), queues); }
  std::unique_ptr<Probe> make_probe() override { return std::make_unique<CoreProbe>(site_, core_); }

 private:
  Cycle now() const { return site_.wires.now(); }
  std::uint64_t flits_sent(Port port) const override { return core_.flits_sent(port); }

  FLITWAVE_HOT void cycle() {
    if (rst_i.read()) return reset();
    workspace_.guard(site_.id, now(), [this] {
      if (!core_.step(now())) gate_.close();
    });
  }

  void end_of_elaboration() override { attach_links(*this, *this); }

  void start_of_simulation() override {
    for (Port port = 0; port < ports(); ++port) {
      core_.connect(port, links_i[port]->open_credit_port(core_.credits_per_cycle()),
                    links_o[port]->open_flit_ports(site_.config.router.vcs));
    }
  }

  void receive_flit(Port port, Flit flit) override {
    workspace_.guard(site_.id, now(), [&] { core_.receive_flit(port, flit, now()); });
    wake();
  }

  std::span<OutputVc> output_vcs(Port port) override { return core_.output_vcs(port); }

  void receive_credit(Port port, Vc vc) override {
    workspace_.guard(site_.id, now(), [&] { core_.receive_credit(port, vc); });
  }

  ProbeSite site_;
  const Workspace& workspace_;
  ClockGate gate_;
  Core core_;
};

}  // namespace flitwave
