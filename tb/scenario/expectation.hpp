// A scenario's `expect:`: claims about its results.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {

struct Expectation {
  std::string key;   // dotted
  Json wanted;       // as in the scenario: a value, {min, max} or {near, within}
  double least = 0;  // of a range
  double most = 0;

  bool holds_for(const Json& actual) const;

  /// Such as "at most 40".
  std::string wanted_text() const;
};

/// `blank_results` has the shape of the results, and so tells which keys exist.
std::vector<Expectation> read_expectations(const Value& expect, const Json& blank_results);

/// A list of {key, expected, actual, held}.
Json judge(const std::vector<Expectation>& expectations, const Json& results);

}  // namespace flitwave
