#include "flitwave/hw/router/switch.hpp"

#include "flitwave/hw/link/process.hpp"

namespace flitwave {

Switch::Switch(const sc_core::sc_module_name& name, RouterId id, const SwitchPorts& ports,
               FabricContext& context)
    : sc_module(name),
      id_(id),
      inputs_(ports.input_depths, context.params.vcs, context.params.shared_flits),
      context_(context),
      credits_(ports.output_depths, context.params),
      switch_allocator_(credits_.ports(), context.params, context.scratch),
      vc_allocator_(credits_.ports(), context.params, context.scratch),
      routing_unit_(id, context.seed, context.selector, context.vc_map) {
  if (!ports.credit_loops.empty()) {
    meter_ = std::make_unique<CongestionMeter>(ports.credit_loops, inputs_.size(),
                                               context.routing->params().congestion);
    watched_ = true;
  }
  context.ran_lately.fill(this);
  FLITWAVE_HAS_PROCESS(Switch);
  SC_METHOD(cycle);
  gate_.take_latest_process();
  sensitive << clk_i.pos();
  dont_initialize();
}

FLITWAVE_HOT void Switch::cycle() {
  if (*reset_) [[unlikely]] {
    learn_who_runs_next();
    return reset();
  }
  if (context_.crowded) prefetch_next_switches();
  context_.guard(id_, [this] {
    inputs_.work().width() == Width::one_word ? run_stages<Width::one_word>() : run_stages<Width::any>();
  });
}

template <Width kWidth>
inline void Switch::run_stages() {
  const Cycle cycle = now();
  const Datapath path{inputs_, credits_, context_.packets, cycle};
  route_heads<kWidth>(cycle);
  vc_allocator_.allocate<kWidth>(path, stalls_);
  const std::span<const Crossing> grants = switch_allocator_.allocate<kWidth>(path, stalls_);
  notify(&SwitchObserver::allocated, grants);
  forward_flits<kWidth>(grants, cycle);
  if (!inputs_.end_cycle<kWidth>()) gate_.close();
}

template <Width kWidth>
inline void Switch::route_heads(Cycle now) {
  inputs_.work().for_each<kWidth>(VcState::idle,
                                  [&](std::size_t index) { route_head<kWidth>(inputs_[index], now); });
}

template <Width kWidth>
inline void Switch::route_head(InputVc& vc, Cycle now) {
  const Flit& head = vc.front_flit();
  require(head.head() && context_.packets.holds(head.packet), Check::packet_framing, vc.input);
  Packet& packet = context_.packets[head.packet];
  if (context_.params.switching == Switching::store_and_forward && vc.count < packet.message.flits) return;

  const auto [decision, allowed] = routing_unit_.route(packet.header, packet.classes, vc.input, vc.vc, *this);
  require(credits_.connected(decision.port), Check::route_exists, vc.input);
  inputs_.set_route<kWidth>(vc, decision.port, allowed, now, context_.params.pipeline.route);
  packet.classes = decision.classes;
  packet.travelled = packet.travelled + PathCost{decision.ejects() ? 0U : 1U, decision.delay};

  if (!watched_) return;
  if (meter_) meter_->packet_routed(vc, head.packet, packet.message.flits);
  notify(&SwitchObserver::routed, vc.index, context_.selector.candidates());
}

template <Width kWidth>
inline void Switch::forward_flits(std::span<const Crossing> grants, Cycle now) {
  Crossbar<kWidth> crossbar;
  for (const Crossing& grant : grants) {
    InputVc& vc = inputs_[grant.index];
    const bool tail = vc.front_flit().tail();
    credits_.send(vc.output, vc.output_vc, *vc.to, tail);
    crossbar.traverse(vc);
    vc.port->upstream.post<Room::booked>(vc.vc);
    inputs_.pop<kWidth>(vc, tail, now);
  }
  if (!watched_ || !meter_) return;
  for (const Crossing& grant : grants) meter_->flit_sent(grant.output, now);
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
  credits_.reset();
  if (meter_) meter_->reset();
  stalls_ = {};
  notify(&SwitchObserver::was_reset);
  gate_.close();
}

void Switch::add_observer(SwitchObserver& observer) {
  observers_.push_back(&observer);
  observed_ = watched_ = true;
  credits_.hear_of_all(true);
}

void Switch::remove_observer(SwitchObserver& observer) {
  std::erase(observers_, &observer);
  observed_ = !observers_.empty();
  watched_ = observed_ || meter_;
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

}  // namespace flitwave
