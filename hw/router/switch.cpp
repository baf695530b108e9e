#include "flitwave/hw/router/switch.hpp"

#include "flitwave/hw/link/process.hpp"

namespace flitwave {

Switch::Switch(const sc_core::sc_module_name& name, RouterId id, const SwitchPorts& ports,
               FabricContext& context)
    : sc_module(name),
      context_(context),
      wires_(context.wires),
      id_(id),
      credits_(ports.output_depths, context.params),
      inputs_(ports.input_depths, context.params.vcs, context.params.shared_flits),
      taps_(fixed_array<Taps>(credits_.ports())),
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
  gate_.take_latest_process();
  sensitive << clk_i.pos();
  dont_initialize();
}

void Switch::cycle() {
  if (context_.outgrows_cache) prefetch_next_switches();
  if (rst_i.read()) return reset();
  context_.guard(id_, [this] {
    const Datapath path{inputs_, credits_, context_.packets, now()};
    route_heads();
    vc_allocator_.allocate(path, stalls_);
    const std::span<const Request> grants = switch_allocator_.allocate(path, stalls_);
    notify(&SwitchObserver::allocated, grants);
    for (const Request& grant : grants) forward_flit(grant.label, path.now);
  });
  if (inputs_.empty()) gate_.close();
}

/// The kernel tends to run the switches in the same order as last time, so their state can load meanwhile.
inline void Switch::prefetch_next_switches() {
  constexpr std::size_t kHotBytes = 576;
  if (context_.ran_last != nullptr) context_.ran_last->ran_next_ = this;
  context_.ran_last = this;
  prefetch<kHotBytes>(&ran_next_->ran_next_->meter_);
  ran_next_->inputs_.expect_cycle();
}

inline void Switch::route_heads() {
  if (inputs_.awaiting_route().surely_empty()) return;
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
  notify(&SwitchObserver::routed, index, context_.selector.candidates());
}

inline void Switch::forward_flit(VcIndex index, Cycle now) {
  const InputVc& vc = inputs_[index];
  const Flit flit = crossbar_.traverse(inputs_, index, now);
  credits_.send(vc.output, vc.output_vc, flit.tail());
  taps_[vc.output].flits.post(flit);
  taps_[vc.port].credits.post(vc.vc);
  if (meter_) meter_->flit_sent(vc.output, now);
}

void Switch::receive_flit(Port port, Flit flit) {
  if (!context_.packets.has_slot(flit.packet)) return report(Check::flit_once, port);
  if (!inputs_.push(port, flit, now())) return report(Check::buffer_overflow, port);
  if (gate_.closed() || observed_ || meter_) note_arrival(port, flit);
}

// Out of line, so that the usual arrival needs no stack frame.
[[gnu::noinline]] void Switch::note_arrival(Port port, Flit flit) {
  const VcIndex index = inputs_.index_of(port, flit.vc);
  if (meter_) meter_->flit_arrived(index, inputs_[index], flit);
  notify(&SwitchObserver::flit_arrived, port, flit);
  wake();
}

void Switch::receive_credit(Port port, Vc vc) {
  if (!credits_.receive(port, vc)) return report(Check::credit_overflow, port);
  notify(&SwitchObserver::credit_arrived, port, vc);
}

[[gnu::noinline]] void Switch::report(Check check, Port port) const {
  context_.on_fault({check, {id_, port}, now()});
}

FlitCount Switch::flits(Port output) {
  require(meter_ && credits_.connected(output), Check::route_exists, output);
  return meter_->flits(output, credits_, now());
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
  notify(&SwitchObserver::was_reset);
  gate_.close();
}

void Switch::add_observer(SwitchObserver& observer) {
  observers_.push_back(&observer);
  observed_ = true;
}

void Switch::remove_observer(SwitchObserver& observer) {
  std::erase(observers_, &observer);
  observed_ = !observers_.empty();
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

void Switch::start_of_simulation() {
  for (Port port = 0; port < ports(); ++port)
    taps_[port] = {links_o[port]->flit_tap(), links_i[port]->credit_tap()};
}

}  // namespace flitwave
