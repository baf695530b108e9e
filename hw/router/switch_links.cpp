// A switch's ends of its links: attaching to them, and taking the flits and credits that they bring.
#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/router/switch.hpp"

namespace flitwave {
namespace {

InputVc& vc_of(const FlitArrival& arrival) { return static_cast<InputVc&>(*arrival.inlet); }

void prefetch_arrivals_after(const FlitArrival* arrival) {
  prefetch(arrival[kLookAhead].inlet);
  const InputVc& soon = vc_of(arrival[kLookAhead / 2]);
  prefetch(soon.port);
  prefetch(soon.ring);
}

}  // namespace

void Switch::end_of_elaboration() {
  for (Port port = 0; port < ports(); ++port) {
    links_i[port]->attach_receiver(*this, port);
    links_o[port]->attach_sender(*this, port);
  }
}

void Switch::start_of_simulation() {
  reset_ = &rst_i.read();
  for (Port port = 0; port < ports(); ++port) {
    InputPort& input = inputs_.port(port);
    input.owner = this;
    input.upstream = links_i[port]->credit_tap();
    for (Vc vc = 0; OutputVc & each : credits_.output_vcs(port))
      each.downstream = links_o[port]->flit_tap(vc++);
    if (CreditLine* const line = input.upstream.line) line->book(context_.params.crossbar_inputs_per_port());
    if (FlitLine* const line = credits_.output_vc(port, 0).downstream.line) line->book(1);
  }
}

/// Only a flit for a VC that does not exist comes this way.
void Switch::receive_flit(Port port, Flit /*flit*/) { report(Check::buffer_overflow, port); }

FlitInlet* Switch::inlet(Port port, Vc vc) {
  return vc < context_.params.vcs ? &inputs_[inputs_.index_of(port, vc)] : nullptr;
}

DeliverFlits* Switch::deliverer() const {
  return inputs_.work().width() == Width::any ? deliver<Width::any> : deliver<Width::one_word>;
}

/// All are for switches of one fabric.
template <Width kWidth>
FLITWAVE_HOT void Switch::deliver(std::span<const FlitArrival> arrivals) {
  const auto switch_of = [](const InputVc& vc) -> Switch& { return static_cast<Switch&>(*vc.port->owner); };
  const FabricContext& context = switch_of(vc_of(arrivals.front())).context_;
  const Cycle now = context.wires.now();
  const PacketSlot slots = context.packets.slots();
  const FlitArrival* const end = arrivals.data() + arrivals.size();
  for (const FlitArrival& arrival : arrivals) {
    if (end - &arrival > kLookAhead) prefetch_arrivals_after(&arrival);
    InputVc& vc = vc_of(arrival);
    Switch& router = switch_of(vc);
    if (arrival.flit.packet >= slots) [[unlikely]] {
      router.report(Check::flit_once, vc.input);
    } else if (!router.inputs_.push<kWidth>(vc, arrival.flit, now)) [[unlikely]] {
      router.report(Check::buffer_overflow, vc.input);
    } else {
      context.packets.expect(arrival.flit.packet);
      if (router.watched_) router.note_arrival(vc, arrival.flit);
      router.wake();
    }
  }
}

inline void Switch::note_arrival(const InputVc& vc, const Flit& flit) {
  if (meter_) meter_->flit_arrived(vc, flit);
  notify(&SwitchObserver::flit_arrived, vc.input, flit);
}

void Switch::receive_credit(Port port, Vc vc) {
  if (!credits_.receive(port, vc)) return report(Check::credit_overflow, port);
  notify(&SwitchObserver::credit_arrived, port, vc);
}

}  // namespace flitwave
