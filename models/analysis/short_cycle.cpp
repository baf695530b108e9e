#include "flitwave/models/analysis/short_cycle.hpp"

#include <algorithm>
#include <limits>

namespace flitwave {
namespace {

constexpr Vertex kNone = std::numeric_limits<Vertex>::max();

/// Removes vertices that nothing leads to until there are none, and returns the in-degrees that are left.
template <class Successors>
std::vector<Vertex> peel(Vertex vertices, Successors successors) {
  std::vector<Vertex> in_degree(vertices);
  for (Vertex from = 0; from < vertices; ++from) {
    for (const Vertex to : successors(from)) ++in_degree[to];
  }
  std::vector<Vertex> removed;
  for (Vertex vertex = 0; vertex < vertices; ++vertex) {
    if (in_degree[vertex] == 0) removed.push_back(vertex);
  }
  for (std::size_t done = 0; done < removed.size(); ++done) {
    for (const Vertex to : successors(removed[done])) {
      if (--in_degree[to] == 0) removed.push_back(to);
    }
  }
  return in_degree;
}

/// Whatever survives peeling has a surviving predecessor, so walking backwards ends up on a cycle.
template <class Successors>
Vertex vertex_on_a_cycle(Vertex vertices, Successors successors) {
  const std::vector<Vertex> in_degree = peel(vertices, successors);
  std::vector<Vertex> predecessor(vertices, kNone);
  Vertex at = kNone;
  for (Vertex from = 0; from < vertices; ++from) {
    if (in_degree[from] == 0) continue;
    at = std::min(at, from);
    for (const Vertex to : successors(from)) predecessor[to] = std::min(predecessor[to], from);
  }
  for (Vertex step = 0; step < vertices && at != kNone; ++step) at = predecessor[at];
  return at;
}

}  // namespace

std::vector<Vertex> find_short_cycle(Vertex vertices, const ListSuccessors& list_successors) {
  std::vector<Vertex> listed;
  const auto successors = [&](Vertex from) -> const std::vector<Vertex>& {
    listed.clear();
    list_successors(from, listed);
    return listed;
  };
  const Vertex start = vertex_on_a_cycle(vertices, successors);
  if (start == kNone) return {};
  std::vector<Vertex> parent(vertices, kNone);
  std::vector<Vertex> queue{start};  // a breadth-first search finds the shortest way back to it
  for (std::size_t done = 0; parent[start] == kNone; ++done) {
    for (const Vertex to : successors(queue[done])) {
      if (parent[to] != kNone) continue;
      parent[to] = queue[done];
      queue.push_back(to);
    }
  }
  std::vector<Vertex> cycle{parent[start]};
  while (cycle.back() != start) cycle.push_back(parent[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace flitwave
