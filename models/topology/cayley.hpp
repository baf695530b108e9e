// Cayley digraphs and Cayley coset digraphs of permutation groups.
//
// With generators S and a subgroup H, the routers are the cosets gH, and link j of gH leads to g S[j] H. In a
// product the right-hand permutation acts first. Router 0 is H, and the rest are numbered breadth first.
#pragma once

#include <cstdint>
#include <vector>

#include "flitwave/models/topology/network.hpp"

namespace flitwave {

/// The image of each of the points 0, 1, ...
using Permutation = std::vector<std::uint16_t>;

inline constexpr unsigned kMaxPoints = 1024;

/// All permutations are of the same points.
struct CayleyParams {
  std::vector<Permutation> generators;
  std::vector<Permutation> subgroup;  // these generate H; if empty, it is a plain Cayley digraph
  Delay link_delay = 1;
  TerminalParams terminals;
};

/// Throws ParameterError if the group is too large, or unless S and H meet the conditions that make the
/// digraph well defined and vertex transitive: S avoids H, its cosets differ, and HSH lies in SH.
Network cayley_digraph(const CayleyParams& params);

}  // namespace flitwave
