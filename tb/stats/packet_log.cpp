#include "flitwave/tb/stats/packet_log.hpp"

#include <fmt/format.h>

namespace flitwave {

PacketLog::PacketLog(Fabric& fabric, OutputFile& file) : fabric_(fabric), file_(file) {
  file_.write("id,from,to,flits,at,injected,delivered,hops,path\n");
  fabric_.add_observer(*this);
}

PacketLog::~PacketLog() { fabric_.remove_observer(*this); }

void PacketLog::routed(const Switch& router, VcIndex input, std::span<const Candidate> /*candidates*/) {
  paths_[router.packet_at(router.inputs()[input]).message.id].push_back(router.id());
}

void PacketLog::passed(const DeflectionSwitch& router, const Passage& passage) {
  if (passage.flit.head())
    paths_[router.context().packets[passage.flit.packet].message.id].push_back(router.id());
}

void PacketLog::packet_delivered(const Packet& packet, bool measured, Cycle now) {
  const Message& message = packet.message;
  if (measured) {
    rows_[message.id] = fmt::format("{},{},{},{},{},{},{},{},{}\n", message.id, message.source,
                                    message.destination, message.flits, message.created, packet.injected, now,
                                    packet.travelled.hops, fmt::join(paths_[message.id], " "));
  }
  paths_.erase(message.id);
}

void PacketLog::cycle_ended(Cycle /*now*/) {
  for (const auto& [id, row] : rows_) file_.write(row);
  rows_.clear();
}

}  // namespace flitwave
