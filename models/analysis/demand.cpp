#include "flitwave/models/analysis/demand.hpp"

#include <algorithm>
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
    const auto sources = static_cast<double>(flow.source_count(terminals));
    pairs += sources * terminals * (flow.reply ? 2 : 1);
  }
  return pairs;
}

/// `idle` says that every flow has a load of 0. They still have patterns, so they count as equal loads.
void Demand::add_flow(const Flow& flow, bool idle) {
  const double packets = flow.packets_per_terminal ? static_cast<double>(*flow.packets_per_terminal)
                                                   : (idle ? 1 : flow.load) / flow.lengths.mean();
  std::vector<TerminalId> sources = flow.sources.empty() ? id_range(0, sent_.size()) : flow.sources;
  std::ranges::sort(sources);
  streams_.push_back({&flow, static_cast<std::uint32_t>(kinds_.size()), packets, std::move(sources)});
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
  const auto add = [&](TerminalId from, std::uint32_t kind, double packets, double length) {
    if (packets > 0 && connected_(from, to)) shares_.emplace_back() = {from, kind, packets, packets * length};
  };
  for (const auto& [flow, kind, packets, sources] : streams_) {
    const double length = flow->lengths.mean();
    for (const TerminalId from : sources) add(from, kind, flow->pattern->chance(from, to) * packets, length);

    const auto times_listed = static_cast<double>(std::ranges::equal_range(sources, to).size());
    if (!flow->reply || times_listed == 0) continue;
    for (TerminalId from = 0; from < sent_.size(); ++from) {
      if (connected_(to, from))
        add(from, kind + 1, times_listed * flow->pattern->chance(to, from) * packets, flow->reply->flits);
    }
  }
  return shares_;
}

}  // namespace flitwave
