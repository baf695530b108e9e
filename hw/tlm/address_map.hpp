// The address decoder: finds the region, and so the target's terminal, of an access.
#pragma once

#include <vector>

#include "flitwave/hw/tlm/interconnect.hpp"

namespace flitwave::bridge {

class AddressMap {
 public:
  /// Throws ParameterError for a region that is empty, wraps round, overlaps another or has no terminal.
  AddressMap(std::vector<AddressRegion> regions, TerminalId terminals);

  /// The one region that holds all of these bytes, if any does.
  const AddressRegion* find(std::uint64_t address, std::uint64_t bytes) const;

 private:
  std::vector<AddressRegion> regions_;  // by base
};

}  // namespace flitwave::bridge
