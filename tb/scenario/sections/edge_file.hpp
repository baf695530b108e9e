// Reads a graph's edges from a file.
#pragma once

#include <optional>
#include <vector>

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {

/// Results carry every edge in their scenario, which must stay small enough to be read again.
inline constexpr std::size_t kMaxEdges = 200'000;

struct EdgeList {
  std::vector<Value> edges;  // each a list of two routers and perhaps a delay, placed at its line
  bool has_one_way_arrows = false;
};

/// What the scenario says of the graph, which settles what some rows mean.
struct GraphFacts {
  bool directed = false;
  std::optional<RouterId> routers;
};

/// Reads the edge list that `name` names, and adds it to the scenario's files. Throws InputError.
EdgeList read_edge_file(const Value& name, const GraphFacts& facts, Scenario& scenario);

}  // namespace flitwave
