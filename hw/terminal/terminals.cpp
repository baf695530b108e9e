#include "flitwave/hw/terminal/terminals.hpp"

#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/terminal/arrival.hpp"

namespace flitwave {

Terminals::Terminals(const sc_core::sc_module_name& name, Fabric& fabric)
    : sc_module(name),
      context_(fabric.context()),
      outgrows_cache_(fabric.topology().terminals() > kTerminalsInCache),
      buffers_(context_.vc_map, context_.params.vc_sets) {
  for (TerminalId terminal = 0; terminal < fabric.topology().terminals(); ++terminal) {
    senders_.emplace_back(terminal, fabric.injection(terminal), context_);
    Receiver& receiver =
        receivers_.emplace_back(*this, terminal, fabric.topology().ejection(terminal), fabric);
    if (fabric.params().receivers.contains(terminal)) {
      buffers_.add(terminal, fabric.params().receive_rate(terminal), receiver.link, receiver);
    } else {
      receiver.link.attach_receiver(receiver, 0);
    }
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

void Terminals::start_of_simulation() {
  for (Sender& sender : senders_) sender.take_taps();
  for (Receiver& receiver : receivers_) receiver.upstream = receiver.link.credit_tap();
}

void Terminals::wake(TerminalId terminal) {
  if (Sender& sender = senders_[terminal]; sender.wake()) awake_.push_back(&sender);
}

void Terminals::Receiver::take_note(std::span<const FlitArrival> arrivals) {
  std::vector<FlitArrival>& noted = static_cast<Receiver&>(*arrivals.front().inlet).owner.arrivals_;
  noted.insert(noted.end(), arrivals.begin(), arrivals.end());
}

FLITWAVE_HOT void Terminals::cycle() {
  if (rst_i.read()) return reset();
  if (buffers_.busy()) {
    buffers_.take(context_.wires.now(), arrivals_);
    context_.receivers_busy = buffers_.busy();
  }
  for (const FlitArrival& arrival : arrivals_) {
    prefetch_arrival_after(arrival);
    auto& receiver = static_cast<Receiver&>(*arrival.inlet);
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

inline void Terminals::prefetch_arrival_after(const FlitArrival& arrival) const {
  const FlitArrival& later = (&arrival)[std::min(kLookAhead / 2, &arrivals_.back() - &arrival)];
  prefetch(later.inlet);
  context_.packets.expect(std::min(later.flit.packet, context_.packets.slots()));
}

inline void Terminals::accept(Receiver& receiver, const Flit& flit) {
  if (receiver.terminal == kDiscard) [[unlikely]] {
    receiver.link.return_credit(flit.vc);
    return discard(flit);
  }
  const Packet& packet = reassembly_ ? reassembly_->take(context_.packets, receiver.terminal, flit)
                                     : take_arrival(context_, receiver.terminal, receiver.mid_packet, flit);
  // Only take_arrival checks that the VC exists, which the tap needs.
  reassembly_ ? receiver.link.return_credit(flit.vc) : receiver.upstream.post(flit.vc);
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
    if (outgrows_cache_) {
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
  buffers_.reset();
  context_.receivers_busy = false;
  arrivals_.clear();
  awake_.clear();
}

}  // namespace flitwave
