// Who passes a broadcast on to whom. Node 0 is the root.
#pragma once

#include <array>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

enum class BroadcastAlgorithm : std::uint8_t { hypercube, chain };
inline constexpr std::array<Named<BroadcastAlgorithm>, 2> kBroadcastAlgorithms{
    {{"hypercube", BroadcastAlgorithm::hypercube}, {"chain", BroadcastAlgorithm::chain}}};

struct BroadcastTree {
  using Node = std::uint32_t;

  /// A node is `terminals_each` consecutive terminals.
  BroadcastTree(const Topology& topology, BroadcastAlgorithm algorithm, unsigned terminals_each);

  Node nodes() const { return static_cast<Node>(children.size()); }

  unsigned terminals;
  std::vector<std::vector<Node>> children;  // per node, in the order of sending
  Node last = 0;                            // the one that acknowledges
};

}  // namespace flitwave
