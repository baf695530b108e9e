#include "flitwave/tb/job/job_plan.hpp"

#include <algorithm>

namespace flitwave {

std::vector<DirectedPacket> JobPlan::census() const {
  std::vector<OperationId> sends;
  for (OperationId id = 0; id < job.size(); ++id) {
    if (job[id].kind == Operation::Kind::send) sends.push_back(id);
  }
  const auto kind_of = [&](OperationId id) { return std::tuple(job[id].rank, job[id].peer, job[id].amount); };
  std::ranges::sort(sends, {}, kind_of);

  std::vector<DirectedPacket> packets;
  for (auto first = sends.begin(); first != sends.end();) {
    const auto end =
        std::find_if(first, sends.end(), [&](OperationId id) { return kind_of(id) != kind_of(*first); });
    const auto [rank, peer, bytes] = kind_of(*first);
    const auto messages = static_cast<std::uint64_t>(end - first);
    const std::uint64_t last = packets_of(bytes) - 1;
    if (last > 0)
      packets.push_back({0, placement[rank], placement[peer], flits_of_packet(bytes, 0), messages * last});
    packets.push_back({0, placement[rank], placement[peer], flits_of_packet(bytes, last), messages});
    first = end;
  }
  return packets;
}

}  // namespace flitwave
