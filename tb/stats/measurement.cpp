#include "flitwave/tb/stats/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace flitwave {
namespace {

/// The flits that tend to arrive together, which set the noise in a count of flits.
double clump_flits(const Traffic& traffic) {
  double clump = traffic.longest_packet();
  for (const Flow& flow : traffic.flows) {
    if (!flow.burst) continue;
    const double off_share = 1 - flow.burst->duty();
    const double burst_flits = flow.load / flow.burst->duty() * flow.burst->on_cycles;
    clump = std::max(clump, flow.lengths.longest() + 2 * burst_flits * off_share * off_share);
  }
  return clump;
}

std::uint64_t delivery_hash(const Message& message, Cycle now) {
  const std::uint64_t ends = std::uint64_t{message.source} << 32U | message.destination;
  return mix(mix(mix(mix(message.id + 1) + ends) + message.flits) + static_cast<std::uint64_t>(now));
}

}  // namespace

Measurement::Measurement(const Traffic& traffic, const FabricParams& fabric, Window window)
    : traffic_(traffic),
      routing_(*fabric.routing),
      may_detour_(routing_.traits().adaptive_hops ||
                  routing_.traits().intermediates != Intermediates::never || fabric.router.bufferless()),
      window_(window),
      results_(blank_results(traffic)),
      created_by_flow_(std::max<std::size_t>(traffic.flows.size(), 1)),
      accepted_by_flow_(created_by_flow_.size()),
      accepted_by_source_(routing_.topology().terminals()) {}

void Measurement::packet_drawn(const Message& message) {
  if (!closed_ && window_.contains(message.created)) created_by_flow_[flow_of(message)].add(message.flits);
}

void Measurement::packet_dropped(const Message& message, Tally TrafficStats::*count) {
  if (!window_.contains(message.created)) return;
  (results_.all.*count).add(message.flits);
  if (!results_.flows.empty()) (results_.flows[flow_of(message)].*count).add(message.flits);
}

bool Measurement::packet_delivered(const Packet& packet, Cycle now) {
  const Message& message = packet.message;
  results_.fingerprint += delivery_hash(message, now);  // a sum, so that order within a cycle cannot matter
  if (!window_.contains(message.created)) return false;

  const Cycle latency = now - message.created;
  const Cycle longest = results_.all.latency.max();
  if (latency > longest || (latency == longest && message.id < results_.slowest))
    results_.slowest = message.id;
  if (window_.until == kNever) results_.makespan = now;

  const PathCost shortest = may_detour_
                                ? routing_.shortest(routing_.topology().injection(message.source).router,
                                                    packet.header.destination.router)
                                : packet.travelled;
  record(results_.all, packet, shortest, now);
  if (!results_.flows.empty()) record(results_.flows[flow_of(message)], packet, shortest, now);
  return true;
}

void Measurement::record(TrafficStats& stats, const Packet& packet, PathCost shortest, Cycle now) const {
  const Message& message = packet.message;
  const auto batch = static_cast<unsigned>((message.created - window_.from) * LatencyStats::kBatches /
                                           (window_.until - window_.from));
  stats.latency.add(now - message.created, batch);
  if (is_reply(message)) stats.round_trip->add(now - static_cast<Cycle>(message.context), batch);
  stats.hops += packet.travelled.hops;
  if (packet.travelled.hops > shortest.hops) {
    ++stats.detours;
    stats.extra_propagation += packet.travelled.propagation - shortest.propagation;
  }
}

void Measurement::close(Cycle now, const Workload& workload) {
  if (closed_) return;
  closed_ = true;
  results_.window_cycles = std::max<Cycle>(now - window_.from, 0);
  workload.count_undrawn({window_.from, traffic_.finite() ? kNever : now}, created_by_flow_);
  for (std::size_t flow = 0; flow < created_by_flow_.size(); ++flow) {
    results_.all.created.packets += created_by_flow_[flow].packets;
    results_.all.created.flits += created_by_flow_[flow].flits;
    results_.all.accepted_flits += accepted_by_flow_[flow];
  }
}

bool Measurement::sources_fell_behind() const {
  constexpr double kShareThatMayLag = 0.02;
  constexpr double kStandardDeviations = 3;
  const auto offered = static_cast<double>(results_.all.created.flits - results_.all.unroutable.flits);
  const double shortfall = offered - static_cast<double>(injected_flits_);
  return shortfall > std::max(kShareThatMayLag * offered,
                              kStandardDeviations * std::sqrt(offered * clump_flits(traffic_)));
}

Results Measurement::results() const {
  Results results = results_;
  const auto terminals = static_cast<TerminalId>(accepted_by_source_.size());
  results.all.sources = terminals;
  for (std::size_t flow = 0; flow < results.flows.size(); ++flow) {
    const std::size_t listed = traffic_.flows[flow].sources.size();
    results.flows[flow].sources = listed == 0 ? terminals : listed;
    results.flows[flow].created = created_by_flow_[flow];
    results.flows[flow].accepted_flits = accepted_by_flow_[flow];
  }
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  const auto consider = [&](TerminalId source) { least = std::min(least, accepted_by_source_[source]); };
  for (const Flow& flow : traffic_.flows) flow.for_each_source(terminals, consider);
  for (const DirectedPacket& packet : traffic_.packets) consider(packet.from);
  results.least_accepted_flits = least;
  return results;
}

}  // namespace flitwave
