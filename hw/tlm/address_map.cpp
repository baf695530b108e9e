#include "flitwave/hw/tlm/address_map.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace flitwave::bridge {

AddressMap::AddressMap(std::vector<AddressRegion> regions, TerminalId terminals)
    : regions_(std::move(regions)) {
  std::ranges::sort(regions_, {}, &AddressRegion::base);
  const AddressRegion* previous = nullptr;
  for (const AddressRegion& region : regions_) {
    const auto refuse = [&](const std::string& cause) {
      throw ParameterError("address_map", fmt::format("the region at {:#x} {}", region.base, cause));
    };
    if (region.size == 0) refuse("is empty");
    if (region.size - 1 > ~region.base) refuse("runs past the last address");
    if (region.terminal >= terminals)
      refuse(fmt::format("names terminal {}, but the last is {}", region.terminal, terminals - 1));
    if (previous != nullptr && region.base - previous->base < previous->size)
      refuse(fmt::format("overlaps the one at {:#x}", previous->base));
    previous = &region;
  }
}

const AddressRegion* AddressMap::find(std::uint64_t address, std::uint64_t bytes) const {
  const auto above = std::ranges::upper_bound(regions_, address, {}, &AddressRegion::base);
  if (above == regions_.begin()) return nullptr;
  const AddressRegion& region = *std::prev(above);
  const std::uint64_t offset = address - region.base;
  return offset < region.size && bytes <= region.size - offset ? &region : nullptr;
}

}  // namespace flitwave::bridge
