// The depth of each VC's own buffer, as the fabric is built, which shows what `auto` chose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/tb/io/json.hpp"

namespace flitwave {

struct BufferDepths {
  FlitCount least = 0;  // of the routers' input buffers
  FlitCount most = 0;
  FlitCount terminals = 0;       // the deepest behind a terminal's link
  std::vector<FlitCount> tiers;  // the deepest behind the links of each tier
  std::optional<FlitCount> output;
};

BufferDepths buffer_depths(const FabricParams& fabric);
Json buffer_depths_json(const BufferDepths& depths);

/// Such as "8 flits per VC", from that JSON.
std::string buffer_depths_text(const Json& depths);

}  // namespace flitwave
