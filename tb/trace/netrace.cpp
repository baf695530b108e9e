// Netrace 1.0: packed little-endian records, in which a packet lists the later ones that must wait for it.
#include <array>
#include <bit>
#include <map>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/trace/formats.hpp"

namespace flitwave {
namespace {

class Netrace {
 public:
  Netrace(ByteReader& bytes, const TraceLimits& limits) : bytes_(bytes), limits_(limits) {}

  void read(const PacketSink& sink) {
    read_header();
    for (number_ = 1; number_ <= packets_; ++number_) {
      TracePacket packet = read_packet();
      if (const auto found = awaited_.find(packet.id); found != awaited_.end())
        packet.awaited = found->second;
      awaited_.erase(awaited_.begin(), awaited_.upper_bound(packet.id));
      sink(packet, read_dependants(packet.id));
    }
    if (bytes_.peek() == ByteReader::kEnd) return;
    throw InputError(
        fmt::format("{}: netrace byte {}: there is more than the {} packets that the header promises",
                    bytes_.name(), bytes_.position(), packets_));
  }

 private:
  void read_header() {
    constexpr std::uint64_t kNameBytes = 30;
    constexpr std::uint64_t kRegionBytes = 24;
    skip(kNetraceMagic.size());
    if (const auto version = std::bit_cast<float>(field<std::uint32_t>()); version != 1)
      fail(fmt::format("expected version 1, found {}", version));
    skip(kNameBytes);
    nodes_ = field<std::uint8_t>();
    if (nodes_ > limits_.terminals)
      fail(fmt::format("the trace has {} nodes, but the fabric has only {} terminals", nodes_,
                       limits_.terminals));
    skip(1 + 8);  // padding, and the count of cycles
    packets_ = field<std::uint64_t>();
    const std::uint64_t notes = field<std::uint32_t>();
    const std::uint64_t regions = field<std::uint32_t>();
    skip(8 + notes + regions * kRegionBytes);  // padding first
  }

  TracePacket read_packet() {
    const auto cycle = field<std::uint64_t>();
    if (std::cmp_greater(cycle, limits_.last_cycle))
      fail(fmt::format("cycle {} is beyond the limit of {}", cycle, limits_.last_cycle));
    TracePacket packet{
        .id = field<std::uint32_t>(), .at = static_cast<Cycle>(cycle), .traffic_class = limits_.usual_class};
    if (packet.id < least_id_)
      fail(fmt::format("ids must rise, but {} follows {}", packet.id, least_id_ - 1));
    least_id_ = packet.id + 1;
    skip(4);  // the address
    packet.flits = (read_size() + limits_.flit_bytes - 1) / limits_.flit_bytes;
    packet.from = read_node();
    packet.to = read_node();
    skip(1);  // the nodes' types
    return packet;
  }

  /// In bytes, which the packet's type decides.
  unsigned read_size() {
    constexpr std::array<unsigned, 6> kTypesWithData{2, 3, 4, 6, 16, 30};
    constexpr std::array<unsigned, 9> kTypesWithout{1, 5, 13, 14, 15, 25, 27, 28, 29};
    const unsigned type = field<std::uint8_t>();
    if (std::ranges::count(kTypesWithData, type) > 0) return 72;
    if (std::ranges::count(kTypesWithout, type) > 0) return 8;
    fail(fmt::format("{} is not a type of packet", type));
  }

  TerminalId read_node() {
    const TerminalId node = field<std::uint8_t>();
    if (node >= nodes_) fail(fmt::format("there is no node {} in a trace of {} nodes", node, nodes_));
    return node;
  }

  std::vector<PacketId> read_dependants(PacketId of) {
    std::vector<PacketId> ids(field<std::uint8_t>());
    for (PacketId& id : ids) {
      id = field<std::uint32_t>();
      if (id <= of) fail(fmt::format("only later packets may wait for id {}, but {} does", of, id));
      ++awaited_[id];
    }
    return ids;
  }

  template <class Unsigned>
  Unsigned field() {
    field_start_ = bytes_.position();
    std::uint64_t value = 0;
    for (unsigned at = 0; at < sizeof(Unsigned); ++at) {
      const int byte = bytes_.take();
      if (byte == ByteReader::kEnd) fail("the trace is cut short");
      value |= static_cast<std::uint64_t>(byte) << (8 * at);
    }
    return static_cast<Unsigned>(value);
  }

  void skip(std::uint64_t count) {
    for (; count > 0; --count) field<std::uint8_t>();
  }

  [[noreturn]] void fail(std::string_view cause) const {
    const std::string part = number_ == 0 ? "the header" : fmt::format("packet {} of {}", number_, packets_);
    throw InputError(fmt::format("{}: netrace byte {}, in {}: {}", bytes_.name(), field_start_, part, cause));
  }

  ByteReader& bytes_;
  const TraceLimits& limits_;
  TerminalId nodes_ = 0;
  std::uint64_t packets_ = 0;
  std::uint64_t number_ = 0;  // of the packet being read, from 1
  std::uint64_t field_start_ = 0;
  PacketId least_id_ = 0;
  std::map<PacketId, std::uint32_t> awaited_;  // for packets that are named but not yet read
};

}  // namespace

void read_netrace(ByteReader& bytes, const TraceLimits& limits, const PacketSink& sink) {
  Netrace(bytes, limits).read(sink);
}

}  // namespace flitwave
