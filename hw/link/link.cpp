#include "flitwave/hw/link/link.hpp"

namespace flitwave {

void Link::connect(Wires& wires, LinkTiming timing) {
  wires_ = &wires;
  flit_latency_ = timing.flit_latency();
  credit_line_ = &wires.credit_line(timing.credit_latency());
}

void Link::attach_sender(CreditReceiver& sender, Port port) {
  if (wires_ == nullptr) return;
  const std::span<OutputVc> vcs = sender.output_vcs(port);
  credit_target_ = {vcs.empty() ? wires_->uncounted_vcs() : vcs.data(), &sender, port};
  sender_vcs_ = static_cast<Vc>(vcs.empty() ? kMaxVcs : vcs.size());
}

void Link::attach_receiver(FlitReceiver& receiver, Port port) {
  if (wires_ == nullptr) return;
  DeliverFlits* const in_batches = receiver.batch_delivery();
  far_end_ = {{}, &receiver, port, in_batches != nullptr};
  flit_line_ = &wires_->flit_line(flit_latency_, in_batches != nullptr ? in_batches : deliver_one_by_one);
}

/// A flit or a credit for a VC that does not exist has nowhere to travel to. It is handed over at once, for
/// the other end to report.
void Link::send(Flit flit) {
  claim_cycle();
  FlitInlet* const to = inlet(flit.vc);
  if (to == nullptr) return far_end_.receiver->receive_flit(far_end_.port, flit);
  flit_line_->post() = {to, flit};
}

void Link::return_credit(Vc vc) {
  if (vc >= sender_vcs_) return credit_target_.receiver->receive_credit(credit_target_.port, vc);
  credit_line_->post() = {credit_target_.vcs + vc, &credit_target_};
}

std::vector<FlitPort> Link::open_flit_ports(unsigned vcs) {
  std::vector<FlitPort> ports(vcs);
  if (flit_line_ == nullptr) return ports;
  ports[0] = FlitPort(*flit_line_, inlet(0));
  for (unsigned vc = 1; vc < vcs; ++vc) ports[vc] = FlitPort(ports[0], inlet(static_cast<Vc>(vc)));
  return ports;
}

CreditPort Link::open_credit_port(unsigned credits_per_cycle) {
  return credit_line_ == nullptr ? CreditPort()
                                 : CreditPort(*credit_line_, credit_target_, credits_per_cycle);
}

FlitInlet* Link::inlet(Vc vc) {
  return far_end_.takes_batches ? far_end_.receiver->inlet(far_end_.port, vc) : &far_end_;
}

void Link::deliver_one_by_one(std::span<const FlitArrival> arrivals) {
  for (const FlitArrival& arrival : arrivals) {
    const auto& end = static_cast<const FarEnd&>(*arrival.inlet);
    end.receiver->receive_flit(end.port, arrival.flit);
  }
}

}  // namespace flitwave
