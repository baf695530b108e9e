// Information dispersal: a message is coded into pieces that go by separate paths. Any half rebuild it.
#pragma once

#include "flitwave/tb/collective/collective.hpp"

namespace flitwave {

struct Dispersal {
  std::shared_ptr<const Pattern> pattern;
  std::uint64_t messages = 1;  // per terminal, all ready in cycle 0
  std::size_t message_bytes = 1024;
  unsigned pieces = 8;
  FlitCount header_flits = 1;

  unsigned needed() const { return (pieces + 1) / 2; }

  /// The bytes in all the pieces of one message.
  double coded_bytes() const { return static_cast<double>(message_bytes) * pieces / needed(); }

  /// A piece's length, with its header.
  std::uint64_t piece_flits(unsigned flit_bytes) const {
    const std::size_t bytes_per_flit = std::size_t{needed()} * flit_bytes;
    return header_flits + (message_bytes + bytes_per_flit - 1) / bytes_per_flit;
  }

  std::unique_ptr<Workload> operator()(const FabricParams& fabric) const;
};

}  // namespace flitwave
