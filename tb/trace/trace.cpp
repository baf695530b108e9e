#include "flitwave/tb/trace/trace.hpp"

#include <map>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/trace/formats.hpp"

namespace flitwave {
namespace {

/// Counts packets by source, destination and length, for the analysis. If there are too many such
/// combinations, it gives only each source's longest packet.
class Census {
 public:
  explicit Census(TerminalId terminals) : longest_(terminals, {.flits = 0}) {}

  void add(const TracePacket& packet) {
    if (packet.flits > longest_[packet.from].flits)
      longest_[packet.from] = {0, packet.from, packet.to, packet.flits};
    if (!abridged()) ++counts_[{packet.from, packet.to, FlitCount{packet.flits}}];
  }

  Traffic traffic() const {
    Traffic traffic{.abridged = abridged()};
    if (abridged()) {
      traffic.packets = longest_;
      std::erase_if(traffic.packets, [](const DirectedPacket& packet) { return packet.flits == 0; });
      return traffic;
    }
    for (const auto& [kind, count] : counts_) {
      const auto [from, to, flits] = kind;
      traffic.packets.push_back({0, from, to, flits, count});
    }
    return traffic;
  }

 private:
  static constexpr std::size_t kMostKinds = 262'144;

  bool abridged() const { return counts_.size() > kMostKinds; }

  std::vector<DirectedPacket> longest_;  // per source
  std::map<std::tuple<TerminalId, TerminalId, FlitCount>, std::uint64_t> counts_;
};

}  // namespace

std::shared_ptr<const Trace> load_trace(const std::filesystem::path& path, const TraceLimits& limits,
                                        Traffic& traffic) {
  ByteReader bytes(path);
  const auto trace = std::make_shared<Trace>();
  const std::size_t classes = std::max<std::size_t>(limits.classes.size(), 1);
  trace->independent_per_queue.resize(limits.terminals * classes);
  trace->by_class.resize(classes);
  trace->dependants.push(0);  // the empty list
  SpoolSorter<TracePacket> independent;
  std::pair<Cycle, PacketId> first{kNever, 0};
  Census census(limits.terminals);
  const auto read = bytes.ahead().starts_with(kNetraceMagic) ? read_netrace : read_csv_trace;
  read(bytes, limits, [&](TracePacket packet, std::span<const PacketId> dependants) {
    census.add(packet);
    trace->by_class[packet.traffic_class].add(packet.flits);
    if (!dependants.empty()) {
      packet.dependants = trace->dependants.size();
      trace->dependants.push(dependants.size());
      for (const PacketId id : dependants) trace->dependants.push(id);
    }
    if (packet.awaited > 0) return trace->dependent.push(packet);
    independent.push(packet);
    ++trace->independent_per_queue[packet.from * classes + packet.traffic_class];
    first = std::min(first, std::pair(packet.at, packet.id));
  });
  traffic = census.traffic();
  if (traffic.packets.empty()) throw InputError(fmt::format("{}: the trace has no packets", bytes.name()));
  trace->independent = std::move(independent).sorted();
  trace->dependent.flush();
  trace->dependants.flush();
  trace->first_id = first.second;
  trace->hash = bytes.hash();
  return trace;
}

}  // namespace flitwave
