// The file that lists one of BookSim's anynets, in lines such as `router 0 node 0 node 1 router 1 15`.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

struct AnyNet {
  std::vector<std::map<RouterId, Delay>> links;  // out of each router; every link has one that leads back
  std::vector<RouterId> router_of;               // by node
};

/// Throws InputError with the file's name, and the line if one is at fault.
AnyNet read_anynet_file(const std::filesystem::path& path);

}  // namespace flitwave
