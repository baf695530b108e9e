#include "flitwave/hw/virtual_output/virtual_output_core.hpp"

#include "flitwave/hw/blocks/crossbar.hpp"
#include "flitwave/hw/switch/waits.hpp"

namespace flitwave {

VirtualOutputCore::VirtualOutputCore(const SwitchSite& site)
    : params_(site.config.router),
      packets_(site.packets),
      workspace_(site.workspace),
      inputs_(site.input_depths, params_.vcs, params_.shared_flits),
      credits_(site.output_depths, params_),
      routing_unit_(site.id, site.config, site.workspace.selector, make_meter(site, credits_, params_)),
      scheduler_(site.ports(), site.output_rates, params_.hold_switch, params_, packets_,
                 workspace_.allocator),
      next_output_vc_(site.ports()),
      observers_(site.id) {}

bool VirtualOutputCore::step(Cycle now) {
  queue_arrivals(now);
  allocate_switch(now);
  give_output_vcs();
  if (observers_.any()) report_grants();
  traverse_crossbar(now);
  return !inputs_.empty();
}

/// Heads are routed in order of port, since the links deliver in whatever order the switches were built.
void VirtualOutputCore::queue_arrivals(Cycle now) {
  std::ranges::sort(arrivals_, {}, &Arrival::port);
  for (const auto& [port, flit] : arrivals_) {
    VirtualOutputQueues::Entry& packet =
        flit.head() ? route_head(port, flit, now) : inputs_.push_body(port, flit);
    if (params_.switching == Switching::store_and_forward ? flit.tail() : flit.head())
      packet.ready_at = now + params_.pipeline.route + params_.vc_to_switch_delay();
    if (CongestionMeter* const meter = routing_unit_.meter())
      meter->flits_routed(inputs_.latest_output(port, flit.vc), flit.vc, 1);
  }
  arrivals_.clear();
}

VirtualOutputQueues::Entry& VirtualOutputCore::route_head(Port port, const Flit& head, Cycle now) {
  require(packets_.holds(head.packet), Check::packet_framing, port);
  Packet& packet = packets_[head.packet];
  const RouteResult route = routing_unit_.route(packet, port, head.vc, credits_, now);
  require(credits_.connected(route.output), Check::route_exists, port);
  const Crossing crossing{port, route.output, head.vc, inputs_.index_of(port, head.vc)};
  notify(&SwitchObserver::routed, crossing, head.packet, workspace_.selector.candidates());
  return inputs_.push_head(crossing, head,
                           {.packet = head.packet,
                            .length = packet.message.flits,
                            .ready_at = kNever,
                            .allowed_vcs = route.allowed_vcs});
}

Activity VirtualOutputCore::obstacle_of(const Queue& queue, Cycle now) const {
  const VirtualOutputQueues::Entry& packet = queue.front();
  const Port output = queue.crossing.output;
  if (queue.flits == 0 || packet.ready_at == kNever) return Activity::no_flit;
  if (queue.output_vc) {
    if (!credits_.can_send(output, *queue.output_vc)) return Activity::no_credit;
  } else if (now < packet.ready_at) {
    return now + params_.vc_to_switch_delay() < packet.ready_at ? Activity::route : Activity::vc_alloc;
  } else if ((packet.allowed_vcs & credits_.free_vcs(output)) == 0 || !may_start(queue)) {
    return Activity::no_vc;
  } else if (credits_.free_with_room(output, packet.allowed_vcs, room_needed(queue)) == 0) {
    return Activity::no_credit;
  }
  return scheduler_.link_busy(output, now) ? Activity::link_busy : Activity::lost_switch;
}

void VirtualOutputCore::allocate_switch(Cycle now) {
  std::vector<Request>& requests = workspace_.requests;
  requests.clear();
  for (Port port = 0; port < inputs_.ports(); ++port) {
    for (const Queue& queue : inputs_.queues(port)) {
      const Activity obstacle = obstacle_of(queue, now);
      stalls_.no_vc += obstacle == Activity::no_vc ? 1 : 0;
      stalls_.no_credit += obstacle == Activity::no_credit ? 1 : 0;
      stalls_.link_busy += obstacle == Activity::link_busy ? 1 : 0;
      if (obstacle != Activity::lost_switch) continue;
      requests.push_back(scheduler_.request_for(queue.crossing, queue.front_flit(), now));
      if (observers_.any()) workspace_.recorded_bids.push_back({queue.crossing});
    }
  }
  const std::size_t granted = scheduler_.allocate(requests);
  stalls_.lost_switch += requests.size() - granted;
  for (const Request& grant : std::span(requests).first(granted)) {
    grants_.push_back({static_cast<Port>(grant.label / params_.vcs), grant.output,
                       static_cast<Vc>(grant.label % params_.vcs), grant.label});
    scheduler_.pass_turn(grant.input, grant.output, grants_.back().vc);
  }
}

void VirtualOutputCore::give_output_vcs() {
  for (const Crossing& grant : grants_) {
    Queue& queue = queue_of(grant);
    if (queue.output_vc) continue;
    const VcMask open = credits_.free_with_room(grant.output, queue.front().allowed_vcs, room_needed(queue));
    Vc& next = next_output_vc_[grant.output];
    const auto vc = static_cast<Vc>(first_bit_from(open, next));
    next = (vc + 1) % kMaxVcs;
    queue.output_vc = vc;
    credits_.acquire(grant.output, vc);
    if (params_.moves_whole_packets()) credits_.reserve(grant.output, vc, room_needed(queue));
    notify(&SwitchObserver::vc_granted, grant, queue.front().packet, vc);
  }
}

[[gnu::noinline]] void VirtualOutputCore::report_grants() {
  notify(&SwitchObserver::switch_requested, std::span<const Bid>(workspace_.recorded_bids));
  workspace_.recorded_bids.clear();
  notify(&SwitchObserver::switch_granted, std::span<const Crossing>(grants_));
  for (const Crossing& grant : grants_) {
    Departure departure{queue_of(grant).front_flit(), grant.input, grant.output};
    departure.flit.vc = *queue_of(grant).output_vc;
    notify(&SwitchObserver::departed, departure);
  }
}

void VirtualOutputCore::traverse_crossbar(Cycle now) {
  Crossbar<Width::any> crossbar;
  for (const Crossing& grant : grants_) {
    Queue& queue = queue_of(grant);
    const Flit flit = queue.front_flit();
    credits_.spend(grant.output, *queue.output_vc, flit.tail());
    crossbar.traverse(flit, grant.output, *queue.output_vc, credits_.downstream(grant.output));
    scheduler_.flit_sent(grant, flit.tail(), now);
    if (CongestionMeter* const meter = routing_unit_.meter()) meter->flit_sent(grant.output, grant.vc, now);
    inputs_.pop(queue, now);
  }
  grants_.clear();
}

void VirtualOutputCore::connect(Port port, FlitReceiver* /*owner*/, CreditPort upstream,
                                const FlitPort& downstream) {
  inputs_.connect(port, upstream);
  credits_.connect(port, downstream);
}

void VirtualOutputCore::receive_flit(Port port, Flit flit, Cycle now) {
  require(flit.packet < packets_.slots(), Check::flit_once, port);
  require(inputs_.admit(port, flit.vc, now), Check::buffer_overflow, port);
  arrivals_.push_back({port, flit});
  notify(&SwitchObserver::flit_arrived, port, flit);
}

bool VirtualOutputCore::receive_credit(Port port, Vc vc) {
  if (!credits_.receive(port, vc)) return false;
  notify(&SwitchObserver::credit_arrived, port, vc);
  return true;
}

[[gnu::noinline]] void VirtualOutputCore::reset() {
  inputs_.reset();
  credits_.reset();
  routing_unit_.reset();
  scheduler_.reset();
  std::ranges::fill(next_output_vc_, 0);
  arrivals_.clear();
  grants_.clear();
  stalls_ = {};
  notify(&SwitchObserver::was_reset);
}

void VirtualOutputCore::add_observer(SwitchObserver& observer) {
  observers_.add(observer);
  credits_.report_every_credit(true);
}

void VirtualOutputCore::remove_observer(SwitchObserver& observer) {
  observers_.remove(observer);
  credits_.report_every_credit(observers_.any());
}

SwitchCounters VirtualOutputCore::counters(Cycle now) const {
  SwitchCounters counters{.stalls = stalls_};
  for (Port port = 0; port < inputs_.ports(); ++port) counters.inputs.push_back(inputs_.use(port, now));
  return counters;
}

void VirtualOutputCore::clear_counters(Cycle now) {
  inputs_.clear_counters(now);
  credits_.clear_flit_counts();
  stalls_ = {};
}

Activity VirtualOutputCore::activity_of(const Queue& queue, Cycle now) const {
  const auto is_this = [&](const Crossing& grant) {
    return grant.index == queue.crossing.index && grant.output == queue.crossing.output;
  };
  return std::ranges::any_of(grants_, is_this) ? Activity::moving : obstacle_of(queue, now);
}

void VirtualOutputCore::list_queues(Cycle now, std::vector<QueueState>& queues) const {
  for (Port port = 0; port < inputs_.ports(); ++port) {
    for (const Queue& queue : inputs_.queues(port)) {
      if (queue.flits == 0) continue;
      QueueState& state = queues.emplace_back(
          QueueState{port, queue.crossing.vc, queue.flits, queue.front_flit(), activity_of(queue, now),
                     queue.front().ready_at, queue.crossing.output, queue.output_vc});
      if (queue.output_vc) {
        wait_for_credit(credits_, state);
      } else if (state.activity == Activity::no_vc || state.activity == Activity::no_credit) {
        wait_as_a_head(queue, state);
      }
    }
  }
}

void VirtualOutputCore::wait_as_a_head(const Queue& queue, QueueState& state) const {
  const auto as_holder = [](const Queue& other) {
    return Dependency{Dependency::Kind::holder, other.crossing.input, other.crossing.vc, 0,
                      other.crossing.output};
  };
  if (!may_start(queue)) {
    state.blocked = true;
    for (const Queue& other : inputs_.queues(state.port)) {
      if (other.crossing.vc == state.vc && &other != &queue) state.waits_for.push_back(as_holder(other));
    }
    return;
  }
  const auto holder_of = [&](Vc output_vc) -> std::optional<Dependency> {
    for (Port port = 0; port < inputs_.ports(); ++port) {
      for (const Queue& other : inputs_.queues(port)) {
        if (other.crossing.output == state.output && other.output_vc == output_vc) return as_holder(other);
      }
    }
    return std::nullopt;
  };
  wait_for_output_vc(credits_, queue.front().allowed_vcs, room_needed(queue), holder_of, state);
}

}  // namespace flitwave
