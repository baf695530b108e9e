#include "flitwave/hw/link/link.hpp"

namespace flitwave {

void Link::connect(Wires& wires, LinkTiming timing) {
  wires_ = &wires;
  flit_latency_ = timing.flit_latency;
  credits_.line = &wires.credit_line(timing.credit_latency);
}

void Link::attach_sender(CreditReceiver& sender, Port port) {
  if (wires_ == nullptr) return;
  const std::span<OutputVc> vcs = sender.output_vcs(port);
  credits_ = {credits_.line, vcs.empty() ? wires_->uncounted_vcs() : vcs.data(), &sender, port};
  counted_vcs_ = static_cast<Vc>(vcs.empty() ? kMaxVcs : vcs.size());
}

void Link::attach_receiver(FlitReceiver& receiver, Port port) {
  if (wires_ == nullptr) return;
  far_end_.receiver = &receiver;
  far_end_.port = port;
  far_end_.has_inlets = receiver.deliverer() != nullptr;
  flit_line_ = &wires_->flit_line(flit_latency_, far_end_.has_inlets ? receiver.deliverer() : deliver_each);
}

void Link::send(Flit flit) {
  claim_cycle();
  const FlitTap tap = flit_tap(flit.vc);
  tap.inlet != nullptr ? tap.post(flit, flit.vc) : far_end_.receiver->receive_flit(far_end_.port, flit);
}

/// The sender hears at once of a credit for a VC that it lacks.
void Link::return_credit(Vc vc) {
  vc < counted_vcs_ ? credits_.post(vc) : credits_.receiver->receive_credit(credits_.port, vc);
}

FlitTap Link::flit_tap(Vc vc) {
  return {flit_line_, far_end_.has_inlets ? far_end_.receiver->inlet(far_end_.port, vc) : &far_end_};
}

void Link::deliver_each(std::span<const FlitArrival> arrivals) {
  for (const FlitArrival& arrival : arrivals) {
    const auto& end = static_cast<const FarEnd&>(*arrival.inlet);
    end.receiver->receive_flit(end.port, arrival.flit);
  }
}

}  // namespace flitwave
