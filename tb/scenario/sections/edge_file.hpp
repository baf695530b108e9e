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

/// An edge as a file spells it. Whoever reads its routers and delay checks them.
struct EdgeText {
  enum class Arrow : std::uint8_t { none, one_way, both_ways };

  std::string from;
  std::string to;
  std::string delay;  // empty if none is given
  Arrow arrow = Arrow::none;
};

/// The edges that a line draws, or nothing if it is not written as `0 -> 1`, `(0, 1)`, `0: 1 2` or the like.
std::optional<std::vector<EdgeText>> drawn_edges(std::string_view line);

/// The parts of `text` between runs of `separators`.
std::vector<std::string> words_between(std::string_view text, std::string_view separators);

}  // namespace flitwave
