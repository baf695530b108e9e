// The optional `schedule:` section.
#pragma once

#include <memory>

#include "flitwave/models/schedule/all_to_all.hpp"
#include "flitwave/tb/scenario/yaml/section.hpp"

namespace flitwave {

/// Checks the section's syntax and records it, without planning.
void read_schedule(Section& root);

/// Reads the section and plans. Throws InputError.
std::shared_ptr<const AllToAll> plan_all_to_all(Section& root, const Topology& topology);

}  // namespace flitwave
