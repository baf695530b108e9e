#include "flitwave/tb/stats/measurement.hpp"

#include <algorithm>
#include <limits>

namespace flitwave {

Measurement::Measurement(const Traffic& traffic, const FabricParams& fabric, Window window)
    : traffic_(&traffic),
      routing_(fabric.routing.get()),
      may_detour_(routing_->traits().adaptive_hops ||
                  routing_->traits().intermediates != Intermediates::never ||
                  fabric.router.traits().deflects),
      window_(window),
      results_(blank_results(traffic)),
      backlog_(routing_->topology().terminals(), std::max<std::size_t>(traffic.flows.size(), 1)),
      created_by_flow_(backlog_.flows.size()),
      accepted_by_flow_(backlog_.flows.size()),
      accepted_by_source_(backlog_.sources.size()) {}

Measurement Measurement::doubled() const {
  Measurement copy = *this;
  copy.window_.until += window_.cycles();
  const auto double_window = [](TrafficStats& stats) {
    stats.latency.double_window();
    if (stats.round_trip) stats.round_trip->double_window();
  };
  double_window(copy.results_.all);
  std::ranges::for_each(copy.results_.flows, double_window);
  return copy;
}

void Measurement::packet_drawn(const Message& message, Cycle now) {
  if (!window_.contains(now)) return;
  backlog_.count(&Backlog::Account::started, message);
  if (!window_.contains(message.created)) return;
  backlog_.count(&Backlog::Account::created, message);
  created_by_flow_[flow_of(message)].add(message.flits);
}

void Measurement::packet_dropped(const Message& message, Tally TrafficStats::*count, Cycle now) {
  if (window_.contains(now)) backlog_.count(&Backlog::Account::finished, message);
  if (!window_.contains(message.created)) return;
  (results_.all.*count).add(message.flits);
  if (!results_.flows.empty()) (results_.flows[flow_of(message)].*count).add(message.flits);
}

void Measurement::packet_delivered(const Packet& packet, Cycle now) {
  const Message& message = packet.message;
  if (window_.contains(now)) backlog_.count(&Backlog::Account::finished, message);
  if (!window_.contains(message.created)) return;

  const Cycle latency = now - message.created;
  const Cycle longest = results_.all.latency.max();
  if (latency > longest || (latency == longest && message.id < results_.slowest))
    results_.slowest = message.id;
  if (window_.until == kNever) results_.makespan = now;

  const PathCost shortest = may_detour_
                                ? routing_->shortest(routing_->topology().injection(message.source).router,
                                                     packet.header.destination.router)
                                : packet.travelled;
  record(results_.all, packet, shortest, now);
  if (!results_.flows.empty()) record(results_.flows[flow_of(message)], packet, shortest, now);
}

void Measurement::record(TrafficStats& stats, const Packet& packet, PathCost shortest, Cycle now) const {
  const Message& message = packet.message;
  const auto bin =
      static_cast<unsigned>((message.created - window_.from) * BatchMeans::kBins / window_.cycles());
  stats.latency.add(now - message.created, bin);
  if (is_reply(message)) stats.round_trip->add(now - static_cast<Cycle>(message.context), bin);
  stats.hops += packet.travelled.hops;
  if (packet.travelled.hops > shortest.hops) {
    ++stats.detours;
    stats.extra_propagation += packet.travelled.propagation - shortest.propagation;
  }
}

void Measurement::close(Cycle now, const Workload& workload, HardwareStats hardware) {
  closed_ = true;
  results_.window = {std::min(window_.from, now), now};
  results_.hardware = std::move(hardware);
  if (traffic_->finite()) workload.count_unsent(created_by_flow_);
  workload.for_each_waiting(results_.window, [&](const Message& message) {
    backlog_.count(&Backlog::Account::created, message);
    created_by_flow_[flow_of(message)].add(message.flits);
  });

  results_.all.sources = accepted_by_source_.size();
  results_.least_accepted_flits = least_accepted_flits();
  for (std::size_t flow = 0; flow < created_by_flow_.size(); ++flow) {
    results_.all.created.packets += created_by_flow_[flow].packets;
    results_.all.created.flits += created_by_flow_[flow].flits;
    results_.all.accepted_flits += accepted_by_flow_[flow];
    if (results_.flows.empty()) continue;
    const std::size_t listed = traffic_->flows[flow].sources.size();
    results_.flows[flow].sources = listed == 0 ? results_.all.sources : listed;
    results_.flows[flow].created = created_by_flow_[flow];
    results_.flows[flow].accepted_flits = accepted_by_flow_[flow];
  }
}

std::uint64_t Measurement::least_accepted_flits() const {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  const auto consider = [&](TerminalId source) { least = std::min(least, accepted_by_source_[source]); };
  for (const Flow& flow : traffic_->flows) flow.for_each_source(routing_->topology().terminals(), consider);
  for (const DirectedPacket& packet : traffic_->packets) consider(packet.from);
  return least;
}

}  // namespace flitwave
