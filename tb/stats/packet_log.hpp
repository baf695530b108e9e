// Writes one CSV row per measured packet, in order of delivery and then of id.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/stats/watcher.hpp"

namespace flitwave {

class PacketLog final : public Watcher, private SwitchObserver {
 public:
  PacketLog(Fabric& fabric, OutputFile& file);
  PacketLog(const PacketLog&) = delete;
  PacketLog& operator=(const PacketLog&) = delete;
  ~PacketLog() override;

 private:
  void routed(const Switch& router, VcIndex input, std::span<const Candidate> candidates) override;
  void packet_delivered(const Packet& packet, bool measured, Cycle now) override;
  void passed(const DeflectionSwitch& router, const Passage& passage) override;
  void packet_dropped(const Message& message, Cycle /*now*/) override { paths_.erase(message.id); }
  void cycle_ended(Cycle now) override;

  Fabric& fabric_;
  OutputFile& file_;
  std::unordered_map<PacketId, std::vector<RouterId>> paths_;  // of the packets in flight
  std::map<PacketId, std::string> rows_;                       // of this cycle
};

}  // namespace flitwave
