#include "flitwave/hw/router/switch.hpp"

#include "flitwave/hw/link/process.hpp"

namespace flitwave {

Switch::Switch(const sc_core::sc_module_name& name, RouterId id, const SwitchPorts& ports,
               FabricContext& context)
    : sc_module(name),
      context_(context),
      id_(id),
      inputs_(ports.input_depths, context.params.vcs, context.params.shared_flits),
      credits_(ports.output_depths, context.params),
      crossbar_(credits_.ports()),
      switch_allocator_(credits_.ports(), context.params, context.scratch),
      vc_allocator_(credits_.ports(), context.params, context.scratch),
      routing_unit_(id, context.seed, context.selector, context.vc_map) {
  if (!ports.credit_loops.empty()) {
    meter_ = std::make_unique<CongestionMeter>(ports.credit_loops, inputs_.size(),
                                               context.routing->params().congestion);
  }
  FLITWAVE_HAS_PROCESS(Switch);
  SC_METHOD(cycle);
  process_ = sc_core::sc_get_current_process_handle();
  sensitive << clk_i.pos();
  dont_initialize();
}

void Switch::cycle() {
  if (rst_i.read()) return reset();
  context_.guard(id_, [this] {
    const Datapath path{inputs_, credits_, context_.packets, now()};
    route_heads();
    vc_allocator_.allocate(path, stalls_);
    const std::span<const Request> grants = switch_allocator_.allocate(path, stalls_);
    for (SwitchObserver* observer : observers_) observer->allocated(*this, grants);
    for (const Request& grant : grants) forward_flit(grant.label);
  });
  if (inputs_.empty()) sleep();
}

void Switch::route_heads() {
  inputs_.awaiting_route().for_each([this](VcIndex index) { route_head(index); });
}

void Switch::route_head(VcIndex index) {
  const InputVc& vc = inputs_[index];
  const Flit head = inputs_.front(vc);
  require(head.head() && context_.packets.holds(head.packet), Check::packet_framing, vc.port);
  Packet& packet = context_.packets[head.packet];
  if (context_.params.switching == Switching::store_and_forward && vc.count < packet.message.flits) return;

  const auto [decision, allowed] = routing_unit_.route(packet.header, packet.classes, vc.port, vc.vc, *this);
  require(credits_.connected(decision.port), Check::route_exists, vc.port);
  inputs_.set_route(index, decision.port, allowed, now() + context_.params.pipeline.route);
  packet.classes = decision.classes;
  packet.travelled = packet.travelled + PathCost{decision.ejects() ? 0U : 1U, decision.delay};

  if (meter_) meter_->packet_routed(index, vc, head.packet, packet.message.flits);
  for (SwitchObserver* observer : observers_) observer->routed(*this, index, context_.selector.candidates());
}

inline void Switch::forward_flit(VcIndex index) {
  const InputVc& vc = inputs_[index];
  const Flit flit = crossbar_.traverse(inputs_, index, now());
  credits_.send(vc.output, flit.vc, flit.tail());
  links_o[vc.output]->send(flit);
  links_i[vc.port]->return_credit(vc.vc);
  if (meter_) meter_->flit_sent(vc.output, now());
}

void Switch::receive_flit(Port port, Flit flit) {
  context_.guard(id_, [&] {
    require(context_.packets.has_slot(flit.packet), Check::flit_once, port);
    inputs_.push(port, flit, now());
    if (meter_)
      meter_->flit_arrived(inputs_.index_of(port, flit.vc), inputs_[inputs_.index_of(port, flit.vc)], flit);
    for (SwitchObserver* observer : observers_) observer->flit_arrived(*this, port, flit);
  });
  wake();
}

void Switch::receive_credit(Port port, Vc vc) {
  context_.guard(id_, [&] { credits_.receive(port, vc); });
  for (SwitchObserver* observer : observers_) observer->credit_arrived(*this, port, vc);
}

FlitCount Switch::flits(Port output) {
  require(meter_ && credits_.connected(output), Check::route_exists, output);
  return meter_->flits(output, credits_, now());
}

void Switch::wake() {
  if (!asleep_) return;
  asleep_ = false;
  process_.enable();
}

void Switch::sleep() {
  asleep_ = true;
  process_.disable();
}

void Switch::reset() {
  inputs_.reset();
  routing_unit_.reset();
  vc_allocator_.reset();
  switch_allocator_.reset();
  crossbar_.reset();
  credits_.reset();
  if (meter_) meter_->reset();
  stalls_ = {};
  for (SwitchObserver* observer : observers_) observer->was_reset(*this);
  sleep();
}

void Switch::clear_counters() {
  stalls_ = {};
  inputs_.clear_counters(now());
}

void Switch::end_of_elaboration() {
  for (Port port = 0; port < ports(); ++port) {
    links_i[port]->attach_receiver(*this, port);
    links_o[port]->attach_sender(*this, port);
  }
}

}  // namespace flitwave
