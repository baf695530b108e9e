// Packets that the scenario lists one by one. A packet's id is its place in the list.
#include <algorithm>
#include <numeric>

#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {
namespace {

class DirectedWorkload final : public Workload {
 public:
  DirectedWorkload(const std::vector<DirectedPacket>& packets, TerminalId terminals)
      : packets_(packets), left_(terminals) {
    std::vector<PacketId> ids(packets.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::ranges::stable_sort(ids, {}, [&](PacketId id) { return packets[id].at; });
    std::ranges::reverse(ids);
    for (const PacketId id : ids) left_[packets[id].from].push_back(id);
  }

  Cycle due(TerminalId terminal, VcSet /*set*/) const override {
    return left_[terminal].empty() ? kNever : packets_[left_[terminal].back()].at;
  }

  Message take(TerminalId terminal, VcSet /*set*/) override {
    const PacketId id = left_[terminal].back();
    left_[terminal].pop_back();
    const DirectedPacket& packet = packets_[id];
    return {
        .id = id, .created = packet.at, .source = terminal, .destination = packet.to, .flits = packet.flits};
  }

  void count_unsent(std::span<Tally> flows) const override {
    for (const std::vector<PacketId>& ids : left_) {
      for (const PacketId id : ids) flows.front().add(packets_[id].flits);
    }
  }

 private:
  const std::vector<DirectedPacket>& packets_;
  std::vector<std::vector<PacketId>> left_;  // per terminal, the next one last
};

}  // namespace

std::unique_ptr<Workload> make_directed_workload(const Traffic& traffic, TerminalId terminals) {
  return std::make_unique<DirectedWorkload>(traffic.packets, terminals);
}

}  // namespace flitwave
