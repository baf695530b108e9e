// The network interfaces of all of a fabric's terminals.
//
// A terminal takes each flit as it arrives, unless it has a receive buffer, and returns its credit then. It
// checks that each flit arrives once, in order, and where it was addressed; behind switches that do not keep
// flits in order, it reassembles packets instead. The far end of a dead link is a terminal that discards
// everything. Only terminals with something to do cost any time.
#pragma once

#include <deque>
#include <vector>

#include <systemc>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/hw/terminal/reassembly.hpp"
#include "flitwave/hw/terminal/receive_buffers.hpp"
#include "flitwave/hw/terminal/sender.hpp"

namespace flitwave {

class Terminals : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_in<bool> rst_i{"rst_i"};

  Terminals(const sc_core::sc_module_name& name, Fabric& fabric);

  /// The client must be set before the first cycle out of reset.
  void set_client(TerminalClient& client) { client_ = &client; }

  /// Has the terminal ask for messages until there are none.
  void wake(TerminalId terminal);

  /// Stops or resumes the taking of one VC set's flits, at a terminal that FabricParams::receivers lists.
  void hold(TerminalId terminal, VcSet set, bool held) { buffers_.hold(terminal, set, held); }

  bool idle() const { return awake_.empty() && arrivals_.empty() && !buffers_.busy(); }

  /// Whether a slow terminal has flits yet to take, so that a fabric in which nothing moves is not stuck.
  bool receiving() const { return buffers_.busy(); }

  const std::optional<Reassembly>& reassembly() const { return reassembly_; }

 private:
  static constexpr TerminalId kDiscard = ~TerminalId{0};  // the far end of a dead link
  static constexpr TerminalId kTerminalsInCache = 128;    // beyond which prefetching pays

  /// The receiving half of a terminal. Arrivals wait in one list for the next rising edge.
  struct alignas(kCacheLine) Sink final : FlitReceiver, FlitInlet {
    Sink(Terminals& terminals, TerminalId id, Address output) : terminal(id), at(output), owner(terminals) {}
    Link& link() const { return owner.fabric_.link(at); }
    FlitInlet* inlet(Port /*port*/) override { return this; }
    DeliverFlits* batch_delivery() const override { return queue_arrivals; }
    static void queue_arrivals(std::span<const FlitArrival> arrivals);

    CreditPort upstream;
    VcMask mid_packet = 0;
    TerminalId terminal;
    Address at;
    Terminals& owner;
  };

  void start_of_simulation() override;
  void cycle();
  void prefetch_arrival_after(const FlitArrival& arrival) const;
  void accept(Sink& sink, const Flit& flit);
  void discard(Flit flit);
  void send_flits();
  void reset();

  Fabric& fabric_;
  bool outgrows_cache_;
  TerminalClient* client_ = nullptr;
  std::deque<Sender> senders_;  // deques, because the links point at their elements
  std::deque<Sink> sinks_;
  ReceiveBuffers buffers_;
  std::optional<Reassembly> reassembly_;
  std::vector<FlitArrival> arrivals_;
  std::vector<Sender*> awake_;
};

}  // namespace flitwave
