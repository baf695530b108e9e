#include "flitwave/tb/trace/trace.hpp"

#include <map>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/trace/formats.hpp"

namespace flitwave {
namespace {

/// Counts packets by source, destination and length, while there are few enough such kinds to hold.
class Census {
 public:
  explicit Census(TerminalId terminals) : longest_(terminals, {.flits = 0}) {}

  void add(const TracePacket& packet) {
    if (packet.flits > longest_[packet.from].flits)
      longest_[packet.from] = {0, packet.from, packet.to, packet.flits};
    if (!abridged()) ++counts_[{packet.from, packet.to, packet.flits}];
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

class TraceBuilder {
 public:
  explicit TraceBuilder(TerminalId terminals) {
    trace_.independent_per_source.resize(terminals);
    trace_.dependants.push(0);
  }

  void add(TracePacket packet, std::span<const PacketId> dependants) {
    trace_.flits += packet.flits;
    if (!dependants.empty()) {
      packet.dependants = trace_.dependants.size();
      trace_.dependants.push(dependants.size());
      for (const PacketId id : dependants) trace_.dependants.push(id);
    }
    if (packet.awaited > 0) return trace_.dependent.push(packet);
    independent_.push(packet);
    ++trace_.independent_per_source[packet.from];
    first_ = std::min(first_, std::pair(packet.at, packet.id));
  }

  Trace finish(std::string hash) && {
    trace_.independent = std::move(independent_).sorted();
    trace_.dependent.flush();
    trace_.dependants.flush();
    trace_.first_id = first_.second;
    trace_.hash = std::move(hash);
    return std::move(trace_);
  }

 private:
  Trace trace_;
  SpoolSorter<TracePacket> independent_;
  std::pair<Cycle, PacketId> first_{kNever, 0};
};

}  // namespace

std::shared_ptr<const Trace> load_trace(const std::filesystem::path& path, const TraceLimits& limits,
                                        Traffic& traffic) {
  ByteReader bytes(path);
  TraceBuilder builder(limits.terminals);
  Census census(limits.terminals);
  const auto read = bytes.ahead().starts_with(kNetraceMagic) ? read_netrace : read_csv_trace;
  read(bytes, limits, [&](TracePacket packet, std::span<const PacketId> dependants) {
    builder.add(packet, dependants);
    census.add(packet);
  });
  traffic = census.traffic();
  if (traffic.packets.empty()) throw InputError(fmt::format("{}: the trace has no packets", bytes.name()));
  return std::make_shared<Trace>(std::move(builder).finish(bytes.hash()));
}

}  // namespace flitwave
