// Parses YAML text into a tree of nodes.
#pragma once

#include "flitwave/tb/scenario/yaml/node.hpp"

namespace flitwave {

inline constexpr std::size_t kMaxScenarioBytes = std::size_t{16} << 20U;
inline constexpr unsigned kMaxNesting = 32;
inline constexpr std::size_t kMaxNodes = 2'000'000;

/// Parses one document, and refuses what yaml-cpp lets by: repeated keys, further documents, tags, unclosed
/// quotes, and aliases that loop or expand past the limits. Merge keys (`<<`) are applied.
NodePtr parse_yaml(const std::string& text, const std::shared_ptr<const Source>& source);

}  // namespace flitwave
