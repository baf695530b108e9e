#include "flitwave/hw/terminal/terminals.hpp"

#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/terminal/arrival.hpp"

namespace flitwave {

Terminals::Terminals(const sc_core::sc_module_name& name, Fabric& fabric)
    : sc_module(name), context_(fabric.context()), is_awake_(fabric.topology().terminals()) {
  for (TerminalId terminal = 0; terminal < fabric.topology().terminals(); ++terminal) {
    senders_.emplace_back(terminal, fabric.injection(terminal), context_);
    Receiver& receiver = receivers_.emplace_back(*this, terminal, fabric.ejection(terminal));
    receiver.link.attach_receiver(receiver, 0);
  }
  for (const Address dead : fabric.dead_links()) {
    Receiver& receiver = receivers_.emplace_back(*this, kDiscard, fabric.link(dead));
    receiver.link.attach_receiver(receiver, 0);
  }
  if (fabric.bufferless()) reassembly_.emplace(fabric.topology().terminals());
  FLITWAVE_HAS_PROCESS(Terminals);
  SC_METHOD(cycle);
  sensitive << clk_i.pos();
  dont_initialize();
}

void Terminals::wake(TerminalId terminal) {
  if (is_awake_[terminal]) return;
  is_awake_[terminal] = true;
  awake_.push_back(terminal);
}

void Terminals::cycle() {
  if (rst_i.read()) return reset();
  for (const auto& [receiver, flit] : arrivals_) {
    try {
      accept(*receiver, flit);
    } catch (const CheckFailure& failure) {
      const Address at = context_.routing->topology().ejection(receiver->terminal);
      context_.on_fault({failure.check, at, context_.wires.now()});
    }
  }
  arrivals_.clear();
  client_->begin_sending(context_.wires.now());
  send_flits();
}

inline void Terminals::accept(Receiver& receiver, Flit flit) {
  receiver.link.return_credit(flit.vc);
  if (receiver.terminal == kDiscard) [[unlikely]] {
    return discard(flit);
  }
  const Packet& packet = reassembly_ ? reassembly_->take(context_.packets, receiver.terminal, flit)
                                     : take_arrival(context_, receiver.terminal, receiver.mid_packet, flit);
  const bool complete = !packet.in_flight();
  client_->flit_delivered(packet, complete, context_.wires.now());
  if (complete) context_.packets.remove(flit.packet);
}

void Terminals::discard(Flit flit) {
  Packet& packet = context_.packets[flit.packet];
  if (++packet.received < packet.message.flits) return;
  client_->packet_lost(packet, context_.wires.now());
  context_.packets.remove(flit.packet);
}

void Terminals::send_flits() {
  std::erase_if(awake_, [this](TerminalId terminal) {
    if (senders_[terminal].cycle(*client_)) return false;
    is_awake_[terminal] = false;
    return true;
  });
}

void Terminals::reset() {
  for (Sender& sender : senders_) sender.reset();
  for (Receiver& receiver : receivers_) receiver.mid_packet = 0;
  if (reassembly_) reassembly_->reset();
  arrivals_.clear();
  awake_.clear();
  is_awake_.assign(is_awake_.size(), false);
}

}  // namespace flitwave
