#include <bit>
#include <utility>

#include "flitwave/models/topology/grid.hpp"
#include "flitwave/tb/collective/broadcast.hpp"

namespace flitwave {
namespace {

/// The terminal at a place in the chain. A grid follows a reflected Gray code, so each hop is to a neighbour.
TerminalId terminal_in_chain(const Topology& topology, TerminalId place) {
  const auto* grid = dynamic_cast<const Grid*>(&topology);
  if (grid == nullptr) return place;
  RouterId router = 0;
  RouterId higher = place / grid->terminals_per_router();
  for (const Grid::Dimension& dimension : grid->dimensions()) {
    const std::uint32_t digit = higher % dimension.size;
    higher /= dimension.size;
    router += dimension.stride * (higher % 2 == 0 ? digit : dimension.size - 1 - digit);
  }
  return router * grid->terminals_per_router() + place % grid->terminals_per_router();
}

}  // namespace

BroadcastTree broadcast_tree(const Topology& topology, BroadcastAlgorithm algorithm, bool all_port) {
  using Node = BroadcastTree::Node;
  BroadcastTree tree{.terminals = all_port ? terminals_per_node(topology) : 1};
  const Node nodes = topology.terminals() / tree.terminals;
  tree.children.resize(nodes);
  if (algorithm == BroadcastAlgorithm::chain) {
    for (Node place = 1; place < nodes; ++place) {
      const Node next = terminal_in_chain(topology, place * tree.terminals) / tree.terminals;
      tree.children[std::exchange(tree.last, next)].push_back(next);
    }
    return tree;
  }
  for (Node width = std::bit_ceil(nodes) / 2; width > 0; width /= 2) {  // recursive doubling
    for (Node sender = 0; sender + width < nodes; sender += 2 * width)
      tree.children[sender].push_back(sender + width);
  }
  tree.last = nodes - 1;
  return tree;
}

}  // namespace flitwave
