// A scenario's `expect:`: claims about its results.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "flitwave/tb/io/json.hpp"

namespace flitwave {

inline constexpr double kNoBound = 1e300;

struct Expectation {
  std::string key;           // such as "latency.mean"
  Json wanted;               // as in the scenario: a value, {min, max} or {near, within}
  double least = -kNoBound;  // these two apply if `wanted` is a range
  double most = kNoBound;

  bool holds_for(const Json& actual) const;

  /// Such as "at most 40".
  std::string wanted_text() const;
};

/// What a map holds under a name, or a list at an index; a JSON null past a list's end; otherwise nullptr.
const Json* find_result(const Json& json, const std::string& name);

/// Returns a list of {key, expected, actual, held}.
Json judge(const std::vector<Expectation>& expectations, const Json& results);

}  // namespace flitwave
