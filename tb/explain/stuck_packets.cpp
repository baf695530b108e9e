#include "flitwave/tb/explain/stuck_packets.hpp"

#include <algorithm>

namespace flitwave {

std::optional<StuckPackets::Stuck> StuckPackets::longest() const {
  if (packets_.empty()) return std::nullopt;
  return std::ranges::min_element(packets_, {}, [](const auto& entry) { return entry.second; })->second;
}

void StuckPackets::flit_injected(const Packet& packet, Flit flit, Cycle now) {
  if (flit.head()) packets_[packet.message.id] = {now, packet.message.created, packet.message.id};
}

void StuckPackets::flit_arrived(RouterId /*router*/, Port /*port*/, Flit flit) {
  if (flit.head()) advance(flit, fabric_.now());
}

void StuckPackets::queued_at_output(RouterId /*router*/, Port /*port*/, Flit flit, Cycle ready) {
  if (flit.head()) advance(flit, ready);
}

void StuckPackets::departed(RouterId router, const Departure& departure) {
  if (!fabric_.topology().output({router, departure.output}).to_router())
    advance(departure.flit, fabric_.now());
}

void StuckPackets::advance(Flit flit, Cycle cycle) {
  const auto found = packets_.find(fabric_.packets()[flit.packet].message.id);
  if (found != packets_.end()) found->second.since = cycle;
}

}  // namespace flitwave
