#pragma once

#include <nlohmann/json_fwd.hpp>

namespace flitwave {

/// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

}  // namespace flitwave
