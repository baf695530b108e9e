#include "flitwave/tb/collective/broadcast_tree.hpp"

#include <bit>

#include "flitwave/models/topology/grid.hpp"

namespace flitwave {
namespace {

/// On a grid, a reflected Gray code, in which each router is a neighbour of the one before.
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

BroadcastTree::BroadcastTree(const Topology& topology, BroadcastAlgorithm algorithm, unsigned terminals_each)
    : terminals(terminals_each), children(topology.terminals() / terminals_each) {
  if (algorithm == BroadcastAlgorithm::chain) {
    for (Node place = 1; place < nodes(); ++place) {
      const Node next = terminal_in_chain(topology, place * terminals) / terminals;
      children[last].push_back(next);
      last = next;
    }
    return;
  }
  for (Node width = std::bit_ceil(nodes()) / 2; width > 0; width /= 2) {  // recursive doubling
    for (Node sender = 0; sender + width < nodes(); sender += 2 * width)
      children[sender].push_back(sender + width);
  }
  last = nodes() - 1;
}

}  // namespace flitwave
