// A fabric: one switch per router of a topology, wired together by links.
//
// The links to and from terminals are left open at their outer ends, for Terminals or the user's own modules.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <systemc>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/hw/switch/switch.hpp"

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
  void on_failed_check(std::function<void(const FailedCheck&)> handler) {
    workspace_.on_failed_check = std::move(handler);
  }

  const FabricParams& params() const { return params_; }
  const FabricConfig& config() const { return config_; }
  const Topology& topology() const { return config_.topology(); }
  PacketPool& packets() { return packets_; }
  const PacketPool& packets() const { return packets_; }
  const Workspace& workspace() const { return workspace_; }
  Cycle now() const { return wires_.now(); }

  Switch& router(RouterId id) { return *switches_[id]; }
  const Switch& router(RouterId id) const { return *switches_[id]; }

  /// These act on every switch.
  void add_observer(SwitchObserver& observer);
  void remove_observer(SwitchObserver& observer);
  void clear_counters();
  std::uint64_t flit_hops() const;

  /// The link that leaves an output port. A dead link is left open at its far end, like one to a terminal.
  Link& link(Address from) { return output_links_[port_number(from)]; }
  Link& injection(TerminalId terminal) { return injection_links_[terminal]; }
  Link& ejection(TerminalId terminal) { return link(topology().ejection(terminal)); }

  /// Whether no flit or credit is on any link.
  bool links_are_empty() const { return wires_.empty(); }

  /// Whether the fabric holds no packet and no credit is on its way.
  bool idle() const { return packets_.in_flight() == 0 && links_are_empty(); }

  /// Advances the cycle count without clocking the fabric. Call it only while nothing can move.
  void skip(Cycle cycles) { wires_.skip(cycles); }

 private:
  /// The buffers of one input port, and who fills them.
  struct Feed {
    FlitCount depth = 0;
    bool from_terminal = false;
  };

  /// Numbers all the ports of the fabric.
  std::size_t port_number(Address port) const { return first_port_[port.router] + port.port; }

  std::vector<Feed> connect_links();
  SwitchSite site_of(RouterId id, std::span<const Feed> feeds);
  void build_switch(RouterId id, std::span<const Feed> feeds);
  void end_of_elaboration() override;
  void wake_for_reset();
  void cycle();
  void reset();

  Wires wires_{"wires"};
  const FabricParams params_;
  const FabricConfig config_;
  PacketPool packets_;
  RunOrder run_order_;
  Workspace workspace_;
  std::vector<std::size_t> first_port_;  // per router
  std::vector<Link> output_links_;
  std::vector<Link> injection_links_;
  Link stub_;                       // never connected
  std::vector<Link*> input_links_;  // per port; the stub where nothing feeds it
  std::vector<SwitchLinks> switch_links_;
  std::vector<std::unique_ptr<Switch>> switches_;
};

}  // namespace flitwave
