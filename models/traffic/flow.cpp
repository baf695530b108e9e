#include "flitwave/models/traffic/flow.hpp"

#include <algorithm>

namespace flitwave {

PacketLengths::PacketLengths(std::vector<Entry> entries) : entries_(std::move(entries)) {
  const double total = mean_of([](FlitCount) { return 1; });
  for (Entry& entry : entries_) entry.share /= total;
}

FlitCount PacketLengths::draw(Random& random) const {
  if (entries_.size() == 1) return entries_.front().flits;
  double left = random.unit();
  for (const Entry& entry : entries_) {
    left -= entry.share;
    if (left < 0) return entry.flits;
  }
  return entries_.back().flits;
}

FlitCount PacketLengths::longest() const { return std::ranges::max(entries_, {}, &Entry::flits).flits; }

bool Traffic::has_replies() const {
  return std::ranges::any_of(drawn_flows(), [](const Flow& flow) { return flow.reply.has_value(); });
}

FlitCount Traffic::longest_packet() const {
  FlitCount longest = 1;
  for (const Flow& flow : drawn_flows()) longest = std::max(longest, flow.longest_packet());
  for (const DirectedPacket& packet : packets) longest = std::max(longest, packet.flits);
  return longest;
}

}  // namespace flitwave
