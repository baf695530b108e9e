// Searches of a directed graph that need not be stored. Each is given a function for_each_next(vertex,
// visit), which calls visit(Vertex) for every vertex that one leads to.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace flitwave {

using Vertex = std::uint32_t;
inline constexpr Vertex kNoVertex = ~Vertex{0};

/// Numbers vertices breadth first from `start`, passing only through those whose number is still kNoVertex.
/// Returns them in that order.
template <class ForEachNext>
std::vector<Vertex> number_from(Vertex start, std::vector<Vertex>& numbers, ForEachNext for_each_next) {
  std::vector<Vertex> met;
  const auto meet = [&](Vertex vertex) {
    if (numbers[vertex] != kNoVertex) return;
    numbers[vertex] = static_cast<Vertex>(met.size());
    met.push_back(vertex);
  };
  meet(start);
  for (std::size_t done = 0; done < met.size();) for_each_next(met[done++], meet);
  return met;
}

/// The vertices, each before all that it leads to. Those on a cycle, or reached from one, are left out.
template <class ForEachNext>
std::vector<Vertex> topological_order(Vertex vertices, ForEachNext for_each_next) {
  std::vector<Vertex> in_degree(vertices);
  for (Vertex from = 0; from < vertices; ++from) for_each_next(from, [&](Vertex to) { ++in_degree[to]; });
  std::vector<Vertex> order;
  order.reserve(vertices);
  for (Vertex vertex = 0; vertex < vertices; ++vertex) {
    if (in_degree[vertex] == 0) order.push_back(vertex);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for_each_next(order[done], [&](Vertex to) {
      if (--in_degree[to] == 0) order.push_back(to);
    });
  }
  return order;
}

/// Each vertex leads to the next, and the last to the first; empty if there is no cycle. It is the shortest
/// cycle through its first vertex, though not always the shortest of all.
template <class ForEachNext>
std::vector<Vertex> find_short_cycle(Vertex vertices, ForEachNext for_each_next) {
  std::vector<bool> ordered(vertices);
  for (const Vertex vertex : topological_order(vertices, for_each_next)) ordered[vertex] = true;
  auto start = static_cast<Vertex>(std::find(ordered.begin(), ordered.end(), false) - ordered.begin());
  if (start == vertices) return {};

  // Every unordered vertex has an unordered predecessor, so walking backwards ends up on a cycle.
  std::vector<Vertex> previous(vertices, kNoVertex);
  for (Vertex from = 0; from < vertices; ++from) {
    if (!ordered[from]) for_each_next(from, [&](Vertex to) { previous[to] = std::min(previous[to], from); });
  }
  for (Vertex step = 0; step < vertices; ++step) start = previous[start];

  // A breadth-first search finds the shortest way back to that vertex.
  previous.assign(vertices, kNoVertex);
  std::vector<Vertex> numbers(vertices, kNoVertex);
  number_from(start, numbers, [&](Vertex from, auto visit) {
    for_each_next(from, [&](Vertex to) {
      if (previous[to] == kNoVertex) previous[to] = from;
      visit(to);
    });
  });
  std::vector<Vertex> cycle{previous[start]};
  while (cycle.back() != start) cycle.push_back(previous[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace flitwave
