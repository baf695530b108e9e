#include "flitwave/hw/terminal/terminals.hpp"

#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/terminal/arrival.hpp"

namespace flitwave {

Terminals::Terminals(const sc_core::sc_module_name& name, Fabric& fabric)
    : sc_module(name), context_(fabric.context()) {
  for (TerminalId terminal = 0; terminal < fabric.topology().terminals(); ++terminal) {
    senders_.emplace_back(terminal, fabric.injection(terminal), context_);
    Receiver& receiver =
        receivers_.emplace_back(*this, terminal, fabric.topology().ejection(terminal), fabric);
    receiver.link.attach_receiver(receiver, 0);
  }
  for (const Address dead : fabric.dead_links()) {
    Receiver& receiver = receivers_.emplace_back(*this, kDiscard, dead, fabric);
    receiver.link.attach_receiver(receiver, 0);
  }
  if (fabric.bufferless()) reassembly_.emplace(fabric.topology().terminals());
  FLITWAVE_HAS_PROCESS(Terminals);
  SC_METHOD(cycle);
  sensitive << clk_i.pos();
  dont_initialize();
}

void Terminals::wake(TerminalId terminal) {
  if (Sender& sender = senders_[terminal]; sender.wake()) awake_.push_back(&sender);
}

void Terminals::Receiver::take_note(std::span<const FlitArrival> arrivals) {
  std::vector<FlitArrival>& noted = static_cast<Receiver&>(*arrivals.front().receiver).owner.arrivals_;
  noted.insert(noted.end(), arrivals.begin(), arrivals.end());
}

FLITWAVE_HOT void Terminals::cycle() {
  if (rst_i.read()) return reset();
  for (const FlitArrival& arrival : arrivals_) {
    if (context_.outgrows_cache) prefetch_arrivals_after(arrival);
    auto& receiver = static_cast<Receiver&>(*arrival.receiver);
    try {
      accept(receiver, arrival.flit);
    } catch (const CheckFailure& failure) {
      context_.on_fault({failure.check, receiver.at, context_.wires.now()});
    }
  }
  arrivals_.clear();
  client_->begin_sending(context_.wires.now());
  send_flits();
}

inline void Terminals::prefetch_arrivals_after(const FlitArrival& arrival) const {
  const FlitArrival& later = *std::min(&arrival + 6, &arrivals_.back());
  prefetch(later.receiver);
  context_.packets.expect(std::min(later.flit.packet, context_.packets.slots()));
  const FlitArrival& soon = *std::min(&arrival + 3, &arrivals_.back());
  prefetch<2 * kCacheLine>(&static_cast<Receiver&>(*soon.receiver).link);
}

inline void Terminals::accept(Receiver& receiver, const Flit& flit) {
  if (receiver.terminal == kDiscard) [[unlikely]] {
    receiver.link.return_credit(flit.vc);
    return discard(flit);
  }
  const Packet& packet = reassembly_ ? reassembly_->take(context_.packets, receiver.terminal, flit)
                                     : take_arrival(context_, receiver.terminal, receiver.mid_packet, flit);
  receiver.link.return_credit(flit.vc);
  const bool complete = !packet.in_flight();
  client_->flit_delivered(packet, complete, context_.wires.now());
  if (complete) context_.packets.remove(flit.packet);
}

void Terminals::discard(Flit flit) {
  Packet& packet = context_.packets[flit.packet];
  if (--packet.awaited > 0) return;
  client_->packet_lost(packet, context_.wires.now());
  context_.packets.remove(flit.packet);
}

void Terminals::send_flits() {
  const Cycle now = context_.wires.now();
  std::size_t still_awake = 0;
  for (std::size_t done = 0; done < awake_.size();) {  // the client may wake more
    Sender* const sender = awake_[done++];
    awake_[still_awake] = sender;
    if (context_.outgrows_cache) {
      prefetch<2 * kCacheLine>(awake_[std::min(done + 4, awake_.size() - 1)]);
      awake_[std::min(done + 1, awake_.size() - 1)]->expect();
    }
    context_.guard(sender->router(), [&] { still_awake += sender->cycle(*client_, now) ? 1 : 0; });
  }
  awake_.resize(still_awake);
}

[[gnu::noinline]] void Terminals::reset() {
  for (Sender& sender : senders_) sender.reset();
  for (Receiver& receiver : receivers_) receiver.mid_packet = 0;
  if (reassembly_) reassembly_->reset();
  arrivals_.clear();
  awake_.clear();
}

}  // namespace flitwave
