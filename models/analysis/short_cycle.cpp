#include "flitwave/models/analysis/short_cycle.hpp"

#include <algorithm>
#include <limits>
#include <optional>

namespace flitwave {
namespace {

constexpr Vertex kNone = std::numeric_limits<Vertex>::max();

class CycleSearch {
 public:
  CycleSearch(Vertex vertices, const ListSuccessors& list) : vertices_(vertices), list_(list) {}

  /// Whatever survives peeling has a surviving predecessor, so walking backwards ends up on a cycle.
  std::optional<Vertex> vertex_on_a_cycle() {
    const std::vector<Vertex> in_degree = peel();
    std::vector<Vertex> predecessor(vertices_, kNone);
    Vertex at = kNone;
    for (Vertex from = 0; from < vertices_; ++from) {
      if (in_degree[from] == 0) continue;
      at = std::min(at, from);
      for (const Vertex to : successors(from)) predecessor[to] = std::min(predecessor[to], from);
    }
    if (at == kNone) return std::nullopt;
    for (Vertex step = 0; step < vertices_; ++step) at = predecessor[at];
    return at;
  }

  /// `start` is on a cycle.
  std::vector<Vertex> shortest_through(Vertex start) {
    std::vector<Vertex> parent(vertices_, kNone);
    std::vector<Vertex> queue{start};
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

 private:
  const std::vector<Vertex>& successors(Vertex from) {
    successors_.clear();
    list_(from, successors_);
    return successors_;
  }

  /// Removes vertices that nothing leads to until there are none, and returns the in-degrees that are left.
  std::vector<Vertex> peel() {
    std::vector<Vertex> in_degree(vertices_);
    for (Vertex from = 0; from < vertices_; ++from) {
      for (const Vertex to : successors(from)) ++in_degree[to];
    }
    std::vector<Vertex> removed;
    for (Vertex vertex = 0; vertex < vertices_; ++vertex) {
      if (in_degree[vertex] == 0) removed.push_back(vertex);
    }
    for (std::size_t done = 0; done < removed.size(); ++done) {
      for (const Vertex to : successors(removed[done])) {
        if (--in_degree[to] == 0) removed.push_back(to);
      }
    }
    return in_degree;
  }

  Vertex vertices_;
  const ListSuccessors& list_;
  std::vector<Vertex> successors_;
};

}  // namespace

std::vector<Vertex> find_short_cycle(Vertex vertices, const ListSuccessors& list_successors) {
  CycleSearch search(vertices, list_successors);
  const std::optional<Vertex> start = search.vertex_on_a_cycle();
  return start ? search.shortest_through(*start) : std::vector<Vertex>{};
}

}  // namespace flitwave
