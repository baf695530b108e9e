// A bufferless (hot-potato) switch: every flit that arrives in a cycle leaves in a fixed time, by some link.
//
//   links_i -> rank by age -> assign ports -> pipeline -> links_o
//
// Flits travel on their own, and the terminal puts each packet together again. The oldest flit in the fabric
// always gets a port that brings it nearer, so none can circle for ever. A terminal's flits wait in a short
// queue, against credits, for a port that the others have left free. Links between routers carry no credits.
#pragma once

#include <vector>

#include <systemc>

#include "flitwave/hw/deflection/port_assigner.hpp"
#include "flitwave/hw/link/clock_gate.hpp"
#include "flitwave/hw/link/link.hpp"
#include "flitwave/hw/router/context.hpp"
#include "flitwave/hw/router/switch_observer.hpp"

namespace flitwave {

/// One flit's way through the switch.
struct Passage {
  Flit flit;
  Port input = 0;
  Cycle arrived = 0;  // earlier than now only from a terminal
  Port output = 0;
  std::optional<PacketId> deflected_by;
};

class DeflectionSwitch final : public sc_core::sc_module, private FlitReceiver, private CreditReceiver {
 public:
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_in<bool> rst_i{"rst_i"};  // synchronous, active high; a sleeping switch needs `wake` to see it
  sc_core::sc_port<LinkReceiveIf, 0> links_i{"links_i"};  // bound once per port, in order
  sc_core::sc_port<LinkSendIf, 0> links_o{"links_o"};

  /// `from_terminal` has an entry for each port.
  DeflectionSwitch(const sc_core::sc_module_name& name, RouterId id, const std::vector<bool>& from_terminal,
                   FabricContext& context);

  void wake() { gate_.open(); }
  void reset();

  void add_observer(SwitchObserver& observer) { observers_.push_back(&observer); }
  void remove_observer(SwitchObserver& observer) { std::erase(observers_, &observer); }

  RouterId id() const { return id_; }
  Port ports() const { return static_cast<Port>(ports_.size()); }
  Cycle now() const { return context_.wires.now(); }
  const FabricContext& context() const { return context_; }

  /// Since reset.
  std::uint64_t flits_sent(Port output) const { return ports_[output].flits_sent; }
  std::uint64_t deflections() const { return deflections_; }

 private:
  struct PortState {
    bool from_terminal = false;
    Fifo<Passage> waiting;  // from a terminal
    std::uint64_t flits_sent = 0;
    PacketId latest_sent = 0;
  };

  void cycle();
  void rank_by_age();
  bool try_to_send(Passage passage, bool may_wait);
  void inject();

  void end_of_elaboration() override;
  void receive_flit(Port port, Flit flit) override;
  void receive_credit(Port /*port*/, Vc /*vc*/) override {}  // a terminal always accepts

  FabricContext& context_;
  RouterId id_;
  ClockGate gate_;
  PortAssigner assigner_;
  std::vector<PortState> ports_;
  std::vector<Passage> moving_;  // this cycle's flits, first from routers and then from terminals
  std::size_t waiting_ = 0;
  std::uint64_t deflections_ = 0;
  std::vector<SwitchObserver*> observers_;
};

}  // namespace flitwave
