// One `--vary`: a key and its values.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace flitwave {

inline constexpr std::size_t kMaxSweepPoints = 10'000;
inline constexpr const char* kLoadKey = "traffic.load";
inline constexpr const char* kDesignKey = "design";  // the column of names, in a sweep of several files

struct Axis {
  std::string key;                  // dotted and canonical
  std::vector<std::string> values;  // YAML
};

/// Each text is KEY=a,b,c or KEY=from:to:step. Throws InputError, also if their product for so many designs
/// is over the limit.
std::vector<Axis> parse_axes(std::span<const std::string> texts, std::size_t designs = 1);

/// Every choice of one value per axis. The last axis changes fastest.
std::vector<std::vector<std::string>> product_of(std::span<const Axis> axes);

}  // namespace flitwave
