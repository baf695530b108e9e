// Replays a trace. Each source reads its own stretch of the independent packets, so one that falls behind
// costs no memory. A dependent packet is fetched when the first of those that it awaits is delivered.
#include <ranges>
#include <set>
#include <unordered_map>

#include "flitwave/tb/stimulus/workload.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

class TraceSource {
 public:
  explicit TraceSource(SpoolCursor<TracePacket> independent) : independent_(std::move(independent)) {}

  Cycle due() const {
    if (released_is_next()) return released_.begin()->at;
    return independent_.empty() ? kNever : independent_.front().at;
  }

  TracePacket take() {
    if (released_is_next()) return released_.extract(released_.begin()).value();
    const TracePacket packet = independent_.front();
    independent_.pop();
    return packet;
  }

  void release(const TracePacket& packet) { released_.insert(packet); }

 private:
  bool released_is_next() const {
    return !released_.empty() && (independent_.empty() || *released_.begin() < independent_.front());
  }

  SpoolCursor<TracePacket> independent_;
  std::set<TracePacket> released_;
};

/// A message's `context` is the place of its list in `Trace::dependants`.
class TraceWorkload final : public Workload {
 public:
  explicit TraceWorkload(const Trace& trace) : trace_(trace), unsent_(trace.by_class) {
    std::uint64_t first = 0;
    for (const std::uint64_t count : trace.independent_per_queue) {
      sources_.emplace_back(SpoolCursor(trace.independent, first, first + count));
      first += count;
    }
  }

  Cycle due(TerminalId terminal, VcSet set) const override { return sources_[queue_of(terminal, set)].due(); }

  Message take(TerminalId terminal, VcSet set) override {
    const TracePacket packet = sources_[queue_of(terminal, set)].take();
    --unsent_[set].packets;
    unsent_[set].flits -= packet.flits;
    return {.id = packet.id,
            .created = packet.at,
            .source = terminal,
            .destination = packet.to,
            .flits = packet.flits,
            .tag = make_tag(set, kRequests),
            .context = packet.dependants};
  }

  std::span<const TerminalId> delivered(const Message& message, Cycle now) override {
    if (message.context == 0) return {};
    std::vector<PacketId> ids(trace_.dependants[message.context]);
    trace_.dependants.read(message.context + 1, ids);
    woken_.clear();
    for (const PacketId id : ids) count_down(id, now);
    return woken_;
  }

  /// A trace's window is the whole run.
  void count_unsent(std::span<Tally> flows) const override {
    for (std::size_t each = 0; each < flows.size(); ++each) {
      flows[each].packets += unsent_[each].packets;
      flows[each].flits += unsent_[each].flits;
    }
  }

 private:
  std::size_t queue_of(TerminalId terminal, std::size_t traffic_class) const {
    return terminal * unsent_.size() + traffic_class;
  }

  void count_down(PacketId id, Cycle now) {
    if (!waiting_.contains(id)) {
      // The dependent packets are on disk in order of id. An excerpt may name packets beyond its end.
      const auto on_disk = std::views::iota(std::uint64_t{0}, trace_.dependent.size()) |
                           std::views::transform([this](std::uint64_t at) { return trace_.dependent[at]; });
      const auto found =
          std::ranges::lower_bound(on_disk, id, {}, [](const TracePacket& each) { return each.id; });
      if (found == on_disk.end() || (*found).id != id) return;
      waiting_.emplace(id, *found);
    }
    TracePacket& packet = waiting_.at(id);
    if (--packet.awaited > 0) return;
    packet.at = std::max(packet.at, now);
    sources_[queue_of(packet.from, packet.traffic_class)].release(packet);
    woken_.push_back(packet.from);
    waiting_.erase(id);
  }

  const Trace& trace_;
  std::vector<Tally> unsent_;  // per traffic class
  std::vector<TraceSource> sources_;
  std::unordered_map<PacketId, TracePacket> waiting_;
  std::vector<TerminalId> woken_;
};

}  // namespace

std::unique_ptr<Workload> make_trace_workload(const Trace& trace) {
  return std::make_unique<TraceWorkload>(trace);
}

}  // namespace flitwave
