#pragma once

#include <string>
#include <vector>

#include "flitwave/tb/scenario/value.hpp"

namespace flitwave {

/// As many as the scenario that results carry can hold, and still be read again.
inline constexpr std::size_t kMaxEdges = 200'000;

/// The rows of the edge list that `name` names, each as a list of two routers and perhaps a delay, placed at
/// its line. Throws InputError.
std::vector<Value> read_edge_file(const Value& name, std::vector<std::string>& warnings);

}  // namespace flitwave
