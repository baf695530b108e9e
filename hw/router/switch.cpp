#include "flitwave/hw/router/switch.hpp"

#include "flitwave/hw/link/process.hpp"

namespace flitwave {

Switch::Switch(const sc_core::sc_module_name& name, RouterId id, const SwitchPorts& ports,
               FabricContext& context)
    : sc_module(name),
      inputs_(ports.input_depths, context.params.vcs, context.params.shared_flits),
      id_(id),
      context_(context),
      credits_(ports.output_depths, context.params),
      crossbar_(credits_.ports()),
      switch_allocator_(credits_.ports(), context.params, context.scratch),
      vc_allocator_(credits_.ports(), context.params, context.scratch),
      routing_unit_(id, context.seed, context.selector, context.vc_map) {
  if (!ports.credit_loops.empty()) {
    meter_ = std::make_unique<CongestionMeter>(ports.credit_loops, inputs_.size(),
                                               context.routing->params().congestion);
  }
  context.ran_lately.fill(this);
  FLITWAVE_HAS_PROCESS(Switch);
  SC_METHOD(cycle);
  gate_.take_latest_process();
  sensitive << clk_i.pos();
  dont_initialize();
}

FLITWAVE_HOT void Switch::cycle() {
  if (context_.outgrows_cache) prefetch_next_switches();
  if (*reset_) return reset();
  context_.guard(id_, [this] {
    inputs_.work().width() == Width::one_word ? run_stages<Width::one_word>() : run_stages<Width::any>();
  });
}

template <Width kWidth>
inline void Switch::run_stages() {
  const Cycle cycle = now();
  const Datapath path{inputs_, credits_, context_.packets, cycle};
  route_heads<kWidth>();
  vc_allocator_.allocate<kWidth>(path, stalls_);
  const std::span<const Crossing> grants = switch_allocator_.allocate<kWidth>(path, stalls_);
  notify(&SwitchObserver::allocated, grants);
  for (const Crossing& grant : grants) forward_flit<kWidth>(grant, cycle);
  if (!inputs_.end_cycle<kWidth>()) gate_.close();
}

template <Width kWidth>
inline void Switch::route_heads() {
  inputs_.work().for_each<kWidth>(VcState::idle,
                                  [this](std::size_t index) { route_head(static_cast<VcIndex>(index)); });
}

inline void Switch::route_head(VcIndex index) {
  const InputVc& vc = inputs_[index];
  const Flit& head = inputs_.front(vc);
  require(head.head() && context_.packets.holds(head.packet), Check::packet_framing, vc.input);
  Packet& packet = context_.packets[head.packet];
  if (context_.params.switching == Switching::store_and_forward && vc.count < packet.message.flits) return;

  const auto [decision, allowed] = routing_unit_.route(packet.header, packet.classes, vc.input, vc.vc, *this);
  require(credits_.connected(decision.port), Check::route_exists, vc.input);
  inputs_.set_route(index, decision.port, allowed, now(), context_.params.pipeline.route);
  packet.classes = decision.classes;
  packet.travelled = packet.travelled + PathCost{decision.ejects() ? 0U : 1U, decision.delay};

  if (meter_) meter_->packet_routed(vc, head.packet, packet.message.flits);
  notify(&SwitchObserver::routed, index, context_.selector.candidates());
}

template <Width kWidth>
inline void Switch::forward_flit(Crossing grant, Cycle now) {
  const InputVc& vc = inputs_[grant.index];
  const Vc output_vc = vc.output_vc;
  CreditCount& credits = *vc.credits;
  const CreditTap& upstream = inputs_.upstream(grant.input);
  const FlitTap& downstream = crossbar_.downstream(grant.output);
  const Flit& flit = crossbar_.traverse<kWidth>(inputs_, grant, now);
  credits_.send(grant.output, output_vc, credits, flit.tail());
  upstream.post(grant.vc);
  downstream.post(flit, output_vc);
  if (meter_) meter_->flit_sent(grant.output, now);
}

template <Width kWidth>
inline void Switch::take_flit(Port port, const Flit& flit, Cycle now) {
  if (!inputs_.push<kWidth>(port, flit, now)) return report(Check::buffer_overflow, port);
  if (meter_) meter_->flit_arrived(inputs_[inputs_.index_of(port, flit.vc)], flit);
  notify(&SwitchObserver::flit_arrived, port, flit);
  wake();
}

void Switch::receive_flit(Port port, Flit flit) {
  if (flit.packet >= context_.packets.slots()) return report(Check::flit_once, port);
  take_flit<Width::any>(port, flit, now());
}

DeliverFlits* Switch::deliverer() const {
  if (inputs_.work().width() == Width::any)
    return context_.outgrows_cache ? deliver<Width::any, true> : deliver<Width::any, false>;
  return context_.outgrows_cache ? deliver<Width::one_word, true> : deliver<Width::one_word, false>;
}

/// All are for switches of one fabric.
template <Width kWidth, bool kPrefetch>
FLITWAVE_HOT void Switch::deliver(std::span<const FlitArrival> arrivals) {
  const auto switch_of = [](const FlitArrival& arrival) { return &static_cast<Switch&>(*arrival.receiver); };
  const FabricContext& context = switch_of(arrivals.front())->context_;
  const Cycle now = context.wires.now();
  const PacketSlot slots = context.packets.slots();
  for (const FlitArrival& arrival : arrivals) {
    if constexpr (kPrefetch) {
      const FlitArrival& later = *std::min(&arrival + kLookAhead, &arrivals.back());
      const FlitArrival& soon = *std::min(&arrival + kLookAhead / 2, &arrivals.back());
      prefetch<2 * kCacheLine>(&switch_of(later)->inputs_);
      switch_of(soon)->inputs_.expect(soon.port, soon.flit);
      context.packets.expect(std::min(arrival.flit.packet, slots));
    }
    if (arrival.flit.packet >= slots) {
      switch_of(arrival)->report(Check::flit_once, arrival.port);
    } else {
      switch_of(arrival)->template take_flit<kWidth>(arrival.port, arrival.flit, now);
    }
  }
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

[[gnu::noinline]] void Switch::reset() {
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
  credits_.hear_of_all(true);
}

void Switch::remove_observer(SwitchObserver& observer) {
  std::erase(observers_, &observer);
  observed_ = !observers_.empty();
  credits_.hear_of_all(observed_);
}

std::optional<VcIndex> Switch::holder_of(Port output, Vc output_vc) const {
  for (unsigned index = 0; index < inputs_.size(); ++index) {
    const InputVc& vc = inputs_[index];
    if (vc.state == VcState::active && vc.output == output && vc.output_vc == output_vc) return index;
  }
  return std::nullopt;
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
  reset_ = &rst_i.read();
  for (Port port = 0; port < ports(); ++port) {
    crossbar_.downstream(port) = links_o[port]->flit_tap();
    inputs_.upstream(port) = links_i[port]->credit_tap();
  }
}

}  // namespace flitwave
