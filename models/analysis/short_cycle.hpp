// Finds a short cycle in a directed graph that is too large to store as lists of edges.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace flitwave {

using Vertex = std::uint32_t;

/// Appends the vertices that a vertex leads to.
using ListSuccessors = std::function<void(Vertex, std::vector<Vertex>&)>;

/// Each vertex leads to the next, and the last to the first; empty if there is no cycle. It is the shortest
/// cycle through its first vertex, though not always the shortest of all.
std::vector<Vertex> find_short_cycle(Vertex vertices, const ListSuccessors& list_successors);

}  // namespace flitwave
