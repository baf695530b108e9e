#include "flitwave/models/steps/ledger.hpp"

#include <algorithm>

#include "flitwave/models/topology/connectivity.hpp"

namespace flitwave {

Ledger::Ledger(const Topology& topology, std::span<const StepPacket> packets)
    : packets_(packets), first_link_{0}, behind_(packets.size(), kNobody) {
  for (RouterId router = 0; router < topology.routers(); ++router)
    first_link_.push_back(first_link_.back() + topology.ports(router));
  loads_.resize(first_link_.back());
  last_used_.resize(first_link_.back());
  results_.created = packets.size();

  // Each terminal's packets form a line, of which only the first is due.
  std::vector<StepId> ids = id_range(0, packets_.size());
  std::ranges::stable_sort(ids, {}, [&](StepId id) { return packets_[id].at; });
  const Connectivity connected(topology);
  std::vector<StepId> last(topology.terminals(), kNobody);
  for (const StepId id : ids) {
    const StepPacket& packet = packets_[id];
    if (!connected(packet.from, packet.to)) {
      ++results_.unroutable;
    } else if (const StepId ahead = std::exchange(last[packet.from], id); ahead != kNobody) {
      behind_[ahead] = id;
    } else {
      due_.emplace(packet.at, id);
    }
  }
}

void Ledger::admit(Mover& mover) {
  for (const StepId id : std::exchange(refused_, {})) offer_again(id);
  while (!due_.empty() && due_.top().first <= now_) {
    const StepId id = due_.top().second;
    due_.pop();
    if (!mover.enter(id)) {
      refused_.push_back(id);
    } else if (const StepId next = std::exchange(behind_[id], kNobody); next != kNobody) {
      due_.emplace(std::max(now_, packets_[next].at), next);
    }
  }
}

StepResults Ledger::run(Mover& mover, const std::function<bool(const StepResults&)>& stop) {
  for (admit(mover); !finished(); admit(mover)) {
    if (stop(results_)) {
      results_.end = StepResults::End::stopped;
      break;
    }
    ++now_;
    if (mover.step()) continue;
    // A step without a move changes nothing, so only a later packet can end the standstill.
    if (due_.empty()) {
      results_.end = StepResults::End::deadlock;
      break;
    }
    now_ = due_.top().first;
  }
  return results_;
}

void Ledger::cross(Address output) {
  last_used_[link(output)] = results_.steps = now_;
  results_.max_link_load = std::max(results_.max_link_load, ++loads_[link(output)]);
}

void Ledger::deliver(StepId id, std::uint32_t hops) {
  ++results_.delivered;
  results_.steps = now_;
  results_.hops += hops;
  results_.max_hops = std::max(results_.max_hops, hops);
  results_.fingerprint += mix(mix(mix(id + std::uint64_t{1}) + static_cast<std::uint64_t>(now_)) + hops);
}

}  // namespace flitwave
