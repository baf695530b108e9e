#include "flitwave/hw/terminal/terminals.hpp"

#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/terminal/arrival.hpp"

namespace flitwave {

Terminals::Terminals(const sc_core::sc_module_name& name, Fabric& fabric)
    : sc_module(name),
      fabric_(fabric),
      outgrows_cache_(fabric.topology().terminals() > kTerminalsInCache),
      buffers_(fabric.config()) {
  for (TerminalId terminal = 0; terminal < fabric.topology().terminals(); ++terminal) {
    senders_.emplace_back(terminal, fabric);
    Sink& sink = sinks_.emplace_back(*this, terminal, fabric.topology().ejection(terminal));
    if (const auto receiver = fabric.params().receivers.find(terminal);
        receiver != fabric.params().receivers.end()) {
      buffers_.add(terminal, receiver->second.rate, sink.link(), sink);
    } else {
      sink.link().attach_receiver(sink, 0);
    }
  }
  for (const Address dead : fabric.params().dead_links) {
    Sink& sink = sinks_.emplace_back(*this, kDiscard, dead);
    sink.link().attach_receiver(sink, 0);
  }
  if (!fabric.config().router.traits().keeps_flit_order) reassembly_.emplace(fabric.topology().terminals());
  FLITWAVE_HAS_PROCESS(Terminals);
  SC_METHOD(cycle);
  sensitive << clk_i.pos();
  dont_initialize();
}

void Terminals::start_of_simulation() {
  for (Sender& sender : senders_) sender.connect();
  for (Sink& sink : sinks_) sink.upstream = sink.link().credit_port();
}

void Terminals::wake(TerminalId terminal) {
  if (Sender& sender = senders_[terminal]; sender.wake()) awake_.push_back(&sender);
}

void Terminals::Sink::queue_arrivals(std::span<const FlitArrival> arrivals) {
  std::vector<FlitArrival>& queue = static_cast<Sink&>(*arrivals.front().inlet).owner.arrivals_;
  queue.insert(queue.end(), arrivals.begin(), arrivals.end());
}

FLITWAVE_HOT void Terminals::cycle() {
  if (rst_i.read()) return reset();
  if (buffers_.busy()) buffers_.take(fabric_.now(), arrivals_);
  for (const FlitArrival& arrival : arrivals_) {
    prefetch_arrival_after(arrival);
    auto& sink = static_cast<Sink&>(*arrival.inlet);
    try {
      accept(sink, arrival.flit);
    } catch (const CheckError& failure) {
      fabric_.workspace().on_failed_check({failure.check, sink.at, fabric_.now()});
    }
  }
  arrivals_.clear();
  client_->begin_sending(fabric_.now());
  send_flits();
}

inline void Terminals::prefetch_arrival_after(const FlitArrival& arrival) const {
  const FlitArrival& later = (&arrival)[std::min(kPrefetchDistance / 2, &arrivals_.back() - &arrival)];
  prefetch_lines(later.inlet);
  fabric_.packets().prefetch(std::min(later.flit.packet, fabric_.packets().slots()));
}

inline void Terminals::accept(Sink& sink, const Flit& flit) {
  if (sink.terminal == kDiscard) [[unlikely]] {
    sink.link().return_credit(flit.vc);
    return discard(flit);
  }
  const Packet& packet = reassembly_ ? reassembly_->take(fabric_.packets(), sink.terminal, flit)
                                     : check_and_count_flit(fabric_, sink.terminal, sink.mid_packet, flit);
  // The unchecked port is safe only after check_and_count_flit, which has checked that the VC exists.
  if (reassembly_) {
    sink.link().return_credit(flit.vc);
  } else {
    sink.upstream.send(flit.vc);
  }
  const bool complete = !packet.in_flight();
  client_->flit_delivered(packet, complete, fabric_.now());
  if (complete) fabric_.packets().remove(flit.packet);
}

void Terminals::discard(Flit flit) {
  Packet& packet = fabric_.packets()[flit.packet];
  if (--packet.awaited > 0) return;
  client_->packet_lost(packet, fabric_.now());
  fabric_.packets().remove(flit.packet);
}

void Terminals::send_flits() {
  const Cycle now = fabric_.now();
  std::size_t still_awake = 0;
  for (std::size_t done = 0; done < awake_.size();) {  // the client may wake more
    Sender* const sender = awake_[done++];
    awake_[still_awake] = sender;
    if (outgrows_cache_) {
      prefetch_lines<2>(awake_[std::min(done + 4, awake_.size() - 1)]);
      awake_[std::min(done + 1, awake_.size() - 1)]->prefetch();
    }
    try {
      still_awake += sender->cycle(*client_, now) ? 1 : 0;
    } catch (const CheckError& failure) {
      fabric_.workspace().on_failed_check({failure.check, sender->input(), now});
    }
  }
  awake_.resize(still_awake);
}

[[gnu::noinline]] void Terminals::reset() {
  for (Sender& sender : senders_) sender.reset();
  for (Sink& sink : sinks_) sink.mid_packet = 0;
  if (reassembly_) reassembly_->reset();
  buffers_.reset();
  arrivals_.clear();
  awake_.clear();
}

}  // namespace flitwave
