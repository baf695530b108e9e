#include "flitwave/tb/stats/measurement.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace flitwave {
namespace {

/// Covers the cycles since Fabric::clear_counters.
HardwareStats read_hardware_stats(const Fabric& fabric) {
  const FabricParams& params = fabric.params();
  HardwareStats stats{.deflects = params.router.traits().deflects,
                      .depths = buffer_depths(params),
                      .has_output_queues = params.router.has_output_queues()};
  const Topology& topology = fabric.topology();
  std::size_t ports = 0;
  for (RouterId id = 0; id < topology.routers(); ++id) ports += topology.ports(id);
  stats.links.reserve(ports);
  std::vector<std::vector<BufferUse>> inputs;  // per router
  for (RouterId id = 0; id < topology.routers(); ++id) {
    const SwitchCounters counters = fabric.router(id).counters();
    inputs.push_back(counters.inputs);
    stats.stalls.push_back(counters.stalls);
    stats.deflections += counters.deflections;
    for (Port port = 0; port < topology.ports(id); ++port) {
      const Wire wire = topology.output({id, port});
      if (!counters.outputs.empty() && wire.kind != Wire::Kind::unconnected)
        stats.output_queues.push_back(counters.outputs[port]);
      if (!wire.to_router()) continue;
      const LinkSpec link = params.link_from(id, wire);
      stats.links.push_back({{id, port},
                             wire.to.router,
                             stats.deflects ? 0 : link.depth,
                             link.rate,
                             counters.flits_sent[port]});
    }
  }
  for (LinkStats& link : stats.links) link.buffers = inputs[link.to][topology.output(link.from).to.port];
  return stats;
}

std::size_t senders_of(std::span<const DirectedPacket> packets) {
  std::set<TerminalId> senders;
  for (const DirectedPacket& packet : packets) senders.insert(packet.from);
  return senders.size();
}

}  // namespace

Measurement::Measurement(const Traffic& traffic, const FabricParams& fabric, Window window)
    : traffic_(&traffic),
      routing_(fabric.routing.get()),
      may_detour_(routing_->traits().adaptive_hops || !routing_->traits().minimal ||
                  fabric.router.traits().deflects),
      finite_(traffic.finite()),
      window_(window),
      results_(blank_results(traffic)),
      backlog_(routing_->topology().terminals(), traffic.parts()),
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
  if (window_.contains(message.created)) count_created(message);
}

void Measurement::count_created(const Message& message) {
  backlog_.count(&Backlog::Account::created, message);
  update(flow_of(message), [&](TrafficStats& stats) { stats.created.add(message.flits); });
}

void Measurement::packet_dropped(const Message& message, Tally TrafficStats::*count, Cycle now) {
  if (window_.contains(now)) backlog_.count(&Backlog::Account::finished, message);
  if (window_.contains(message.created))
    update(flow_of(message), [&](TrafficStats& stats) { (stats.*count).add(message.flits); });
}

void Measurement::packet_delivered(const Packet& packet, Cycle now) {
  const Message& message = packet.message;
  if (window_.contains(now)) backlog_.count(&Backlog::Account::finished, message);
  if (!window_.contains(message.created)) return;

  const Cycle latency = now - message.created;
  if (finite_) results_.makespan = now;

  const PathCost shortest = may_detour_
                                ? routing_->shortest(routing_->topology().injection(message.source).router,
                                                     packet.header.destination.router)
                                : packet.travelled;
  const auto bin =
      finite_
          ? 0
          : static_cast<unsigned>((message.created - window_.from) * BatchMeans::kBins / window_.cycles());
  update(flow_of(message), [&](TrafficStats& stats) {
    const Cycle longest = stats.latency.max();
    if (latency > longest || (latency == longest && message.id < stats.slowest)) stats.slowest = message.id;
    stats.latency.add(latency, bin);
    if (is_reply(message)) stats.round_trip->add(now - static_cast<Cycle>(message.context), bin);
    stats.hops += packet.travelled.hops;
    if (packet.travelled.hops > shortest.hops) {
      ++stats.detours;
      stats.extra_propagation += packet.travelled.propagation - shortest.propagation;
    }
  });
}

void Measurement::close(const Fabric& fabric, const Workload& workload) {
  closed_ = true;
  results_.window = {std::min(window_.from, fabric.now()), fabric.now()};
  results_.hardware = read_hardware_stats(fabric);
  results_.least_accepted_flits = least_accepted_flits();
  results_.all.sources = accepted_by_source_.size();
  workload.for_each_waiting(results_.window, [&](const Message& message) { count_created(message); });

  std::vector<Tally> unsent(backlog_.flows.size());
  if (finite_) workload.count_unsent(unsent);
  for (std::size_t flow = 0; flow < unsent.size(); ++flow) {
    update(flow, [&](TrafficStats& stats) {
      stats.created.packets += unsent[flow].packets;
      stats.created.flits += unsent[flow].flits;
    });
    if (results_.flows.empty()) continue;
    const std::vector<Flow>& drawn = traffic_->drawn_flows();
    results_.flows[flow].sources = flow < drawn.size() ? drawn[flow].source_count(results_.all.sources)
                                   : drawn.empty()     ? results_.all.sources
                                                       : senders_of(traffic_->packets);
  }
}

std::uint64_t Measurement::least_accepted_flits() const {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  const auto consider = [&](TerminalId source) { least = std::min(least, accepted_by_source_[source]); };
  for (const Flow& flow : traffic_->drawn_flows())
    flow.for_each_source(routing_->topology().terminals(), consider);
  for (const DirectedPacket& packet : traffic_->packets) consider(packet.from);
  return least == std::numeric_limits<std::uint64_t>::max() ? 0 : least;  // a job may send nothing
}

}  // namespace flitwave
