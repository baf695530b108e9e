#include "flitwave/tb/stats/packet_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

PacketLog::PacketLog(Fabric& fabric, const Traffic& traffic, OutputFile& file)
    : fabric_(fabric), file_(file) {
  const Results blank = blank_results(traffic);
  for (const TrafficStats& flow : blank.flows) flow_fields_.push_back(',' + csv_field(flow.name));
  file_.write("id,from,to,flits,at,injected,delivered,hops,path");
  if (!fabric.config().router.classes.empty()) file_.write(",class");
  file_.write(flow_fields_.empty() ? "\n" : ",flow\n");
  fabric_.add_observer(*this);
}

PacketLog::~PacketLog() { fabric_.remove_observer(*this); }

void PacketLog::run_started(Window window, bool fixed) {
  window_ = window;
  if (!fixed) held_.emplace();
}

void PacketLog::window_changed(const Results& /*given_up*/, Window next) {
  if (next.from != window_.from) held_.emplace();
  window_ = next;
}

void PacketLog::departed(RouterId router, const Departure& departure) {
  if (!departure.flit.head()) return;
  paths_[fabric_.packets()[departure.flit.packet].message.id].push_back(router);
}

void PacketLog::packet_delivered(const Packet& packet, Cycle now) {
  const Message& message = packet.message;
  // While the window may still grow, a packet created after its end may yet be measured.
  if (held_ ? message.created >= window_.from : window_.contains(message.created)) {
    const RouterParams& router = fabric_.config().router;
    const std::string class_field =
        router.classes.empty() ? "" : ',' + csv_field(router.classes[packet.set / router.vc_sets].name);
    rows_[message.id] = {
        message.created,
        fmt::format("{},{},{},{},{},{},{},{},{}{}{}\n", message.id, message.source, message.destination,
                    message.flits, message.created, packet.injected, now, packet.travelled.hops,
                    fmt::join(paths_[message.id], " "), class_field,
                    flow_fields_.empty() ? "" : flow_fields_[flow_of(message)])};
  }
  paths_.erase(message.id);
}

void PacketLog::cycle_ended(Cycle /*now*/) {
  for (const auto& [id, row] : rows_) {
    if (held_) {
      held_->entries.push({row.created, row.text.size()});
      for (const char letter : row.text) held_->text.push(letter);
    } else {
      file_.write(row.text);
    }
  }
  rows_.clear();
}

void PacketLog::run_ended() {
  if (!held_) return;
  held_->entries.flush();
  held_->text.flush();
  SpoolCursor<char> letters(held_->text, 0, held_->text.size());
  std::string text;
  for (SpoolCursor entry(held_->entries, 0, held_->entries.size()); !entry.empty(); entry.pop()) {
    for (text.clear(); text.size() < entry.front().bytes; letters.pop()) text += letters.front();
    if (window_.contains(entry.front().created)) file_.write(text);
  }
}

}  // namespace flitwave
