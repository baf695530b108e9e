#include "flitwave/models/analysis/demand.hpp"

#include <map>

namespace flitwave {

Demand::Demand(const Traffic& traffic, const Topology& topology)
    : connected_(topology),
      directed_(topology.terminals()),
      sent_(topology.terminals()),
      received_(topology.terminals()) {
  const bool idle = std::ranges::all_of(traffic.flows, [](const Flow& flow) { return flow.load == 0; });
  for (const Flow& flow : traffic.flows) add_flow(flow, idle);
  add_packets(traffic.packets);
  for (TerminalId to = 0; to < topology.terminals(); ++to) {
    for (const Share& share : into(to)) {
      sent_[share.from] += share.flits;
      received_[to] += share.flits;
    }
    flits_ += received_[to];
  }
}

double Demand::pairs(const Traffic& traffic, TerminalId terminals) {
  auto pairs = static_cast<double>(traffic.packets.size());
  for (const Flow& flow : traffic.flows) {
    const auto sources = static_cast<double>(flow.sources.empty() ? terminals : flow.sources.size());
    pairs += sources * terminals * (flow.reply ? 2 : 1);
  }
  return pairs;
}

/// `idle` says that every flow has a load of 0. They still have patterns, so they count as equal loads.
void Demand::add_flow(const Flow& flow, bool idle) {
  const double packets = flow.packets_per_terminal ? static_cast<double>(*flow.packets_per_terminal)
                                                   : (idle ? 1 : flow.load) / flow.lengths.mean();
  Stream& stream =
      streams_.emplace_back(Stream{&flow, static_cast<std::uint32_t>(kinds_.size()), packets, {}});
  flow.for_each_source(static_cast<TerminalId>(sent_.size()),
                       [&](TerminalId source) { stream.sources.push_back(source); });
  std::ranges::sort(stream.sources);
  kinds_.push_back(flow.lengths);
  if (flow.reply) kinds_.emplace_back(flow.reply->flits);
}

void Demand::add_packets(std::span<const DirectedPacket> packets) {
  std::map<FlitCount, std::uint32_t> kind_of_length;
  for (const DirectedPacket& packet : packets) {
    if (!connected_(packet.from, packet.to)) continue;
    const auto [kind, is_new] = kind_of_length.try_emplace(packet.flits, kinds_.size());
    if (is_new) kinds_.emplace_back(packet.flits);
    const auto count = static_cast<double>(packet.count);
    directed_[packet.to].push_back({packet.from, kind->second, count, count * packet.flits});
  }
}

std::span<const Demand::Share> Demand::into(TerminalId to) {
  shares_ = directed_[to];
  for (const Stream& stream : streams_) list_flow(stream, to);
  return shares_;
}

void Demand::list_flow(const Stream& stream, TerminalId to) {
  const Flow& flow = *stream.flow;
  const auto add = [&](TerminalId from, std::uint32_t kind, double chance, double length) {
    const double packets = chance * stream.packets;
    if (packets > 0 && connected_(from, to)) shares_.emplace_back() = {from, kind, packets, packets * length};
  };
  const double length = flow.lengths.mean();
  for (const TerminalId from : stream.sources) add(from, stream.kind, flow.pattern->chance(from, to), length);

  const auto [first, last] = std::equal_range(stream.sources.begin(), stream.sources.end(), to);
  if (!flow.reply || first == last) return;
  const auto times_listed = static_cast<double>(last - first);
  for (TerminalId from = 0; from < sent_.size(); ++from)
    add(from, stream.kind + 1, connected_(to, from) ? times_listed * flow.pattern->chance(to, from) : 0,
        flow.reply->flits);
}

}  // namespace flitwave
