// A fabric: one switch per router of a topology, wired together by links.
//
// The links to and from terminals are left open at their outer ends, for Terminals or the user's own modules.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include <systemc>

#include "flitwave/hw/deflection/deflection_switch.hpp"
#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/hw/router/switch.hpp"

namespace flitwave {

class Fabric : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_in<bool> rst_i{"rst_i"};  // synchronous, active high

  /// Throws ParameterError if the router cannot serve the routing or the receivers.
  Fabric(const sc_core::sc_module_name& name, const FabricParams& params);
  ~Fabric() override;

  /// A failed check is an SC_REPORT_ERROR unless this handler is set. After one, only reset restores the
  /// fabric.
  void on_fault(std::function<void(const Fault&)> handler) { context_.on_fault = std::move(handler); }

  const FabricParams& params() const { return params_; }
  const Topology& topology() const { return context_.routing->topology(); }
  Cycle now() const { return wires_.now(); }
  FabricContext& context() { return context_; }
  const FabricContext& context() const { return context_; }

  /// A bufferless fabric has deflection switches, and no others.
  bool bufferless() const { return context_.params.bufferless(); }
  DeflectionSwitch& deflection_switch(RouterId id) const { return *deflection_switches_[id]; }
  Switch& router(RouterId id) { return *switches_[id]; }
  const Switch& router(RouterId id) const { return *switches_[id]; }

  /// Of every switch.
  void add_observer(SwitchObserver& observer);
  void remove_observer(SwitchObserver& observer);

  /// The link that leaves an output port.
  Link& link(Address from) { return output_links_[first_port_[from.router] + from.port]; }
  Link& injection(TerminalId terminal) { return injection_links_[terminal]; }
  Link& ejection(TerminalId terminal) { return link(topology().ejection(terminal)); }

  /// Left open at their far ends, like the links to terminals.
  std::span<const Address> dead_links() const { return params_.dead_links; }

  /// Whether the fabric holds no packet and no credit is on its way.
  bool idle() const { return context_.packets.in_flight() == 0 && wires_.quiet(); }

  /// Advances the cycle count without clocking the fabric, in which nothing must be able to move.
  void skip(Cycle cycles) { wires_.skip(cycles); }

  /// Crossbar traversals since reset: to one output, and in all.
  std::uint64_t flits_sent(Address from) const;
  std::uint64_t flit_hops() const;

 private:
  struct Feed {
    Link* link = nullptr;
    FlitCount depth = 0;
    bool from_terminal = false;
  };

  std::vector<Feed> connect_links();
  void build_switch(RouterId id, std::span<const Feed> feeds);
  void build_deflection_switch(RouterId id, std::span<const Feed> feeds);
  template <class Kind>
  void bind(Kind& built, std::span<const Feed> feeds);
  template <class Visit>
  void for_each_switch(Visit visit) const;
  void wake_for_reset();
  void cycle();
  void reset();

  Wires wires_{"wires"};
  FabricParams params_;
  FabricContext context_;
  std::vector<std::size_t> first_port_;  // per router, in a numbering of all ports
  std::vector<Link> output_links_;
  std::vector<Link> injection_links_;
  std::deque<Link> stubs_;  // for inputs that nothing feeds
  std::vector<std::unique_ptr<Switch>> switches_;
  std::vector<std::unique_ptr<DeflectionSwitch>> deflection_switches_;
};

}  // namespace flitwave
