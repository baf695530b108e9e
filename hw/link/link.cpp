#include "flitwave/hw/link/link.hpp"

namespace flitwave {

void Link::connect(Wires& wires, LinkTiming timing) {
  wires_ = &wires;
  flit_latency_ = timing.flit_latency();
  credit_latency_ = timing.credit_latency();
}

void Link::attach_sender(CreditReceiver& sender, Port port) {
  if (wires_ == nullptr) return;
  const std::span<CreditCounter> vcs = sender.output_vcs(port);
  credit_target_ = {vcs.empty() ? wires_->uncounted_vcs() : vcs.data(), &sender, port,
                    static_cast<Vc>(vcs.empty() ? kMaxVcs : vcs.size())};
}

void Link::attach_receiver(FlitReceiver& receiver, Port port) {
  if (wires_ != nullptr) far_end_ = {{}, &receiver, port};
}

void Link::send(Flit flit) {
  claim_cycle();
  flit_port().send(flit, flit.vc);
}

/// A credit for a VC that does not exist has no counter to travel to. It is handed over at once, for the
/// sender to report.
void Link::return_credit(Vc vc) {
  if (vc >= credit_target_.vc_count) return credit_target_.receiver->receive_credit(credit_target_.port, vc);
  credit_port().send(vc);
}

FlitPort Link::flit_port() {
  if (!has_receiver()) return {};
  if (DeliverFlits* const in_batches = far_end_.receiver->batch_delivery())
    return {wires_->flit_line(flit_latency_, in_batches), far_end_.receiver->inlet(far_end_.port)};
  return {wires_->flit_line(flit_latency_, deliver_one_by_one), &far_end_};
}

CreditPort Link::credit_port() {
  return wires_ == nullptr ? CreditPort() : CreditPort(wires_->credit_line(credit_latency_), credit_target_);
}

void Link::deliver_one_by_one(std::span<const FlitArrival> arrivals) {
  for (const FlitArrival& arrival : arrivals) {
    const auto& end = static_cast<const FarEnd&>(*arrival.inlet);
    end.receiver->receive_flit(end.port, arrival.flit);
  }
}

}  // namespace flitwave
