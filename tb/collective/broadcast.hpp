// Broadcast from node 0. A node passes on each segment as soon as it has it, to one child after another.
#pragma once

#include "flitwave/tb/collective/collective.hpp"

namespace flitwave {

enum class BroadcastAlgorithm : std::uint8_t { hypercube, chain };
inline constexpr std::array<Named<BroadcastAlgorithm>, 2> kBroadcastAlgorithms{
    {{"hypercube", BroadcastAlgorithm::hypercube}, {"chain", BroadcastAlgorithm::chain}}};

/// Who passes a broadcast on to whom. Node 0 is the root.
struct BroadcastTree {
  using Node = std::uint32_t;

  Node nodes() const { return static_cast<Node>(children.size()); }

  unsigned terminals = 1;                   // per node; they are consecutive
  std::vector<std::vector<Node>> children;  // per node, in the order of sending
  Node last = 0;                            // the node that sends the acknowledgement
};

/// With `all_port`, a node is all the terminals of a router. Otherwise each terminal is a node.
BroadcastTree broadcast_tree(const Topology& topology, BroadcastAlgorithm algorithm, bool all_port);

struct Broadcast {
  BroadcastAlgorithm algorithm = BroadcastAlgorithm::hypercube;
  std::uint64_t message_flits = 4;
  std::uint64_t segments = 1;
  std::uint64_t repeats = 1;
  bool acknowledge = false;  // the last node tells the root, which only then starts the next repeat
  bool all_port = false;
  BroadcastTree tree;

  /// A segment's length. If the message does not divide evenly, the first segments are one flit longer.
  FlitCount flits_of(std::uint64_t segment) const {
    return static_cast<FlitCount>((message_flits + segments - 1 - segment) / segments);
  }

  /// Counts the packets that it sends between each two terminals, for the analysis. They have no times.
  std::vector<DirectedPacket> census() const;

  std::unique_ptr<Workload> operator()(const FabricParams& fabric) const;
};

}  // namespace flitwave
