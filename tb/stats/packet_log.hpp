// Writes one CSV row per measured packet, in order of delivery and then of id. While the window may still
// change, the rows wait in temporary files.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/stats/watcher.hpp"
#include "flitwave/tb/trace/spool.hpp"

namespace flitwave {

class PacketLog final : public Watcher, private SwitchObserver {
 public:
  PacketLog(Fabric& fabric, const Traffic& traffic, OutputFile& file);
  PacketLog(const PacketLog&) = delete;
  PacketLog& operator=(const PacketLog&) = delete;
  ~PacketLog() override;

 private:
  struct Row {
    Cycle created;
    std::string text;
  };

  struct HeldRows {
    struct Entry {
      Cycle created;
      std::size_t bytes;
    };
    Spool<Entry> entries;
    Spool<char> text;
  };

  void run_started(Window window, bool fixed) override;
  void window_changed(const Results& given_up, Window next) override;
  void departed(RouterId router, const Departure& departure) override;
  void packet_delivered(const Packet& packet, Cycle now) override;
  void packet_dropped(const Message& message, Cycle /*now*/) override { paths_.erase(message.id); }
  void cycle_ended(Cycle now) override;
  void run_ended() override;

  Fabric& fabric_;
  OutputFile& file_;
  std::vector<std::string> flow_fields_;  // by flow; empty unless the results have flows
  Window window_;
  std::unordered_map<PacketId, std::vector<RouterId>> paths_;  // of the packets in flight
  std::map<PacketId, Row> rows_;                               // of this cycle
  std::optional<HeldRows> held_;
};

}  // namespace flitwave
