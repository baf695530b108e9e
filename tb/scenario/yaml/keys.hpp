// The keys of each section of a scenario.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flitwave {

using Keys = std::vector<std::string_view>;

/// By the section's dotted name; the top level's is empty. A flow's keys are under "traffic.flows.N".
const Keys& keys_of(std::string_view section);

/// The dotted name of a key that was put in the wrong section, such as "router.vcs" for "vcs".
std::optional<std::string> home_of(std::string_view key);

}  // namespace flitwave
