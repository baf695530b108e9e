// Packets that the scenario lists one by one. A packet's id is its place in the list.
#include <algorithm>
#include <numeric>

#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {
namespace {

class DirectedWorkload final : public Workload {
 public:
  DirectedWorkload(const std::vector<DirectedPacket>& packets, TerminalId terminals, std::size_t classes)
      : packets_(packets), classes_(classes), left_(terminals * classes) {
    std::vector<PacketId> ids(packets.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::ranges::stable_sort(ids, {}, [&](PacketId id) { return packets[id].at; });
    std::ranges::reverse(ids);
    for (const PacketId id : ids) left_[packets[id].from * classes + packets[id].traffic_class].push_back(id);
  }

  Cycle due(TerminalId terminal, VcSet set) const override {
    const std::vector<PacketId>& ids = left_[terminal * classes_ + set];
    return ids.empty() ? kNever : packets_[ids.back()].at;
  }

  Message take(TerminalId terminal, VcSet set) override {
    std::vector<PacketId>& ids = left_[terminal * classes_ + set];
    const PacketId id = ids.back();
    ids.pop_back();
    const DirectedPacket& packet = packets_[id];
    return {.id = id,
            .created = packet.at,
            .source = terminal,
            .destination = packet.to,
            .flits = packet.flits,
            .tag = make_tag(set, kRequests)};
  }

  void count_unsent(std::span<Tally> flows) const override {
    for (const std::vector<PacketId>& ids : left_) {
      for (const PacketId id : ids) flows[packets_[id].traffic_class].add(packets_[id].flits);
    }
  }

 private:
  const std::vector<DirectedPacket>& packets_;
  std::size_t classes_;
  std::vector<std::vector<PacketId>> left_;  // per terminal and traffic class, the next one last
};

}  // namespace

std::unique_ptr<Workload> make_directed_workload(const Traffic& traffic, TerminalId terminals) {
  return std::make_unique<DirectedWorkload>(traffic.packets, terminals, traffic.class_count());
}

}  // namespace flitwave
