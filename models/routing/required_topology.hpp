// Refuses a topology that a routing algorithm was not made for.
#pragma once

#include <string_view>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

/// `kind` is a phrase such as "a mesh".
template <class Kind>
const Kind& required_topology(const Topology& topology, std::string_view algorithm, std::string_view kind) {
  if (const auto* const found = dynamic_cast<const Kind*>(&topology)) return *found;
  throw ParameterError(
      "algorithm",
      fmt::format("{} needs {}, not the {}; adaptive, minimal, valiant and ugal serve every topology",
                  algorithm, kind, topology.description()));
}

}  // namespace flitwave
