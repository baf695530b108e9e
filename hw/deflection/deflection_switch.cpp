// The shell of the deflection switch: its process, its clock gate and its ends of the links.
#include "flitwave/hw/deflection/deflection_switch.hpp"

#include "flitwave/hw/deflection/deflection_core.hpp"
#include "flitwave/hw/deflection/deflection_probe.hpp"
#include "flitwave/hw/link/clock_gate.hpp"
#include "flitwave/hw/link/process.hpp"

namespace flitwave {
namespace {

class DeflectionSwitch final : public Switch, private FlitReceiver, private CreditReceiver {
 public:
  DeflectionSwitch(const sc_core::sc_module_name& name, const SwitchSite& site, const Wires& wires)
      : Switch(name),
        site_{*this, site.id, site.config, site.packets, wires},
        workspace_(site.workspace),
        core_(site) {
    FLITWAVE_HAS_PROCESS(DeflectionSwitch);
    SC_METHOD(cycle);
    gate_.gate_latest_process();
    sensitive << clk_i.pos();
    dont_initialize();
  }

  void wake() override { gate_.open(); }

  void reset() override {
    core_.reset();
    gate_.close();
  }

  void add_observer(SwitchObserver& observer) override { core_.observers().add(observer); }
  void remove_observer(SwitchObserver& observer) override { core_.observers().remove(observer); }
  SwitchCounters counters() const override { return core_.counters(); }
  void clear_counters() override { core_.clear_counters(); }
  std::uint64_t flit_hops() const override { return core_.flit_hops(); }
  void list_queues(std::vector<QueueState>& queues) const override { core_.list_queues(queues); }
  std::unique_ptr<Probe> make_probe() override { return std::make_unique<DeflectionProbe>(site_); }

 private:
  void cycle() {
    if (rst_i.read()) return reset();
    workspace_.guard(site_.id, site_.wires.now(), [this] {
      if (!core_.step()) gate_.close();
    });
  }

  void end_of_elaboration() override {
    for (int port = 0; port < links_i.size(); ++port) {
      links_i[port]->attach_receiver(*this, static_cast<Port>(port));
      links_o[port]->attach_sender(*this, static_cast<Port>(port));
    }
  }

  /// Deflection switches and terminals take every VC at one inlet, so one FlitPort serves a whole link.
  void start_of_simulation() override {
    for (int port = 0; port < links_i.size(); ++port)
      core_.connect(static_cast<Port>(port), links_i[port]->open_credit_port(1),
                    links_o[port]->open_flit_ports(1).front());
  }

  void receive_flit(Port port, Flit flit) override {
    const Cycle now = site_.wires.now();
    workspace_.guard(site_.id, now, [&] { core_.receive_flit(port, flit, now); });
    wake();
  }

  /// Terminals return credits, but they always accept, so the switch has no use for them.
  void receive_credit(Port /*port*/, Vc /*vc*/) override {}

  ProbeSite site_;
  const Workspace& workspace_;
  ClockGate gate_;
  DeflectionCore core_;
};

}  // namespace

std::unique_ptr<Switch> make_deflection_switch(const char* name, const SwitchSite& site, const Wires& wires,
                                               RunOrder& /*order*/) {
  return std::make_unique<DeflectionSwitch>(name, site, wires);
}

}  // namespace flitwave
