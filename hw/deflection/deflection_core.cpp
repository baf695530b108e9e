#include "flitwave/hw/deflection/deflection_core.hpp"

#include <algorithm>
#include <tuple>

namespace flitwave {

DeflectionCore::DeflectionCore(const SwitchSite& site)
    : config_(site.config),
      packets_(site.packets),
      id_(site.id),
      assigner_(site.id, *site.config.routing, site.config.seed),
      observers_(site.id) {
  for (const bool terminal : site.from_terminal) ports_.push_back({.from_terminal = terminal});
  clear_counters(0);
}

bool DeflectionCore::step(Cycle /*now*/) {
  assigner_.begin_cycle();
  crossbar_ = {};
  forward_arrivals();
  inject();
  return queued_flits_ > 0;
}

void DeflectionCore::forward_arrivals() {
  rank_by_age();
  for (const Departure& flit : contenders_)
    require(try_to_send(flit, false), Check::buffer_overflow, flit.input);
  contenders_.clear();
}

void DeflectionCore::inject() {
  if (queued_flits_ == 0) return;
  for (const PortState& port : ports_) {
    if (!port.injection_queue.empty()) contenders_.push_back(port.injection_queue.front());
  }
  rank_by_age();
  for (const Departure& flit : contenders_) {
    if (!try_to_send(flit, true)) continue;
    PortState& port = ports_[flit.input];
    port.upstream.send(port.injection_queue.pop().flit.vc);
    --queued_flits_;
  }
  contenders_.clear();
}

/// A terminal starts one packet a cycle at most, so the order is total, and the same in every switch.
void DeflectionCore::rank_by_age() {
  std::ranges::sort(contenders_, {}, [this](const Departure& each) {
    const Packet& packet = packets_[each.flit.packet];
    return std::tuple(packet.injected, packet.message.source, each.flit.index);
  });
}

bool DeflectionCore::try_to_send(Departure departure, bool may_wait) {
  Packet& packet = packets_[departure.flit.packet];
  const std::optional<Assignment> assignment = assigner_.assign(packet.header.destination, may_wait);
  if (!assignment) return false;
  departure.output = assignment->output;
  if (assignment->wanted) {
    departure.deflected_by = ports_[*assignment->wanted].latest_sent;
    ++counters_.deflections;
  }
  crossbar_.traverse(departure.flit, departure.output, departure.flit.vc,
                     ports_[departure.output].downstream);
  ports_[departure.output].latest_sent = packet.message.id;
  if (departure.flit.head()) {
    const Wire wire = config_.topology().output({id_, departure.output});
    if (wire.to_router()) packet.travelled = packet.travelled + PathCost{1, wire.delay};
  }
  if (observers_.any()) observers_.notify(&SwitchObserver::departed, departure);
  return true;
}

void DeflectionCore::connect(Port port, FlitReceiver* /*owner*/, CreditPort upstream,
                             const FlitPort& downstream) {
  ports_[port].upstream = upstream;
  ports_[port].downstream = downstream;
}

void DeflectionCore::receive_flit(Port port, Flit flit, Cycle now) {
  require(packets_.holds(flit.packet), Check::flit_once, port);
  const Departure waiting{.flit = flit, .input = port, .arrived = now};
  if (!ports_[port].from_terminal) return contenders_.push_back(waiting);
  require(flit.vc < config_.router.vcs, Check::buffer_overflow, port);
  ports_[port].injection_queue.push(waiting);
  ++queued_flits_;
}

void DeflectionCore::reset() {
  for (PortState& port : ports_) port.injection_queue.clear();
  contenders_.clear();
  queued_flits_ = 0;
  assigner_.reset();
  clear_counters(0);
  observers_.notify(&SwitchObserver::was_reset);
}

void DeflectionCore::clear_counters(Cycle /*now*/) {
  counters_ = {std::vector<BufferUse>(ports_.size())};
  for (PortState& port : ports_) port.downstream.clear_count();
}

/// Only a terminal's flits queue, and they wait for no other queue.
void DeflectionCore::list_queues(Cycle /*now*/, std::vector<QueueState>& queues) const {
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    const Fifo<Departure>& queue = ports_[port].injection_queue;
    if (queue.empty()) continue;
    queues.push_back({static_cast<Port>(port), 0, static_cast<FlitCount>(queue.size()), queue.front().flit,
                      Activity::lost_switch});
  }
}

}  // namespace flitwave
