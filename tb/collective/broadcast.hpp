// Broadcast from node 0. A node passes on each segment as soon as it has it, to one child after another.
#pragma once

#include "flitwave/tb/collective/broadcast_tree.hpp"
#include "flitwave/tb/collective/collective.hpp"

namespace flitwave {

struct Broadcast {
  BroadcastTree tree;
  std::uint64_t message_flits = 1;
  std::uint64_t segments = 1;
  std::uint64_t repeats = 1;
  bool acknowledge = false;  // the last node tells the root, which only then starts the next

  /// The first segments are the longer ones.
  FlitCount flits_of(std::uint64_t segment) const {
    return static_cast<FlitCount>((message_flits + segments - 1 - segment) / segments);
  }

  /// Every packet that it sends, without times.
  std::vector<DirectedPacket> census() const;

  std::unique_ptr<Workload> operator()(const FabricParams& fabric) const;
};

}  // namespace flitwave
