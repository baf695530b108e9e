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
  const Packet& packet = take_arrival(context_, receiver.terminal, receiver.mid_packet, flit);
  receiver.link.return_credit(flit.vc);
  client_->flit_delivered(packet, flit.tail(), context_.wires.now());
  if (flit.tail()) context_.packets.remove(flit.packet);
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
  arrivals_.clear();
  awake_.clear();
  is_awake_.assign(is_awake_.size(), false);
}

}  // namespace flitwave
