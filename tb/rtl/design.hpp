// A scenario's router as the RTL is built for it: its parameters, and where the fields lie on its pins.
// The widths here repeat those that hw/rtl/fw.sv derives.
#pragma once

#include <array>
#include <string>

#include "flitwave/models/topology/grid.hpp"
#include "flitwave/tb/scenario/scenario.hpp"

namespace flitwave {

/// The ports of flitwave_router, but for its clock and reset. Inputs come first.
enum Pin : std::uint8_t { kPosition, kRandom, kValidIn, kFlitIn, kCreditIn, kValidOut, kFlitOut, kCreditOut };
inline constexpr std::array<std::string_view, 8> kPinNames{
    "position_i", "random_i", "flit_valid_i", "flit_i", "credit_i", "flit_valid_o", "flit_o", "credit_o"};

struct RtlDesign {
  static constexpr unsigned kLotBits = 4;
  static constexpr unsigned kDrawsPerTerminal = 2;

  /// Throws InputError, naming the key, for a setting that the RTL does not cover. The scenario must outlive
  /// the design.
  explicit RtlDesign(const Scenario& scenario);

  /// The text of fw_params.sv.
  std::string parameters() const;

  /// The same without what only the fabric's wiring needs, so that equal routers share a build.
  std::string router_parameters() const;

  /// Throws InputError if the fabric is too large for `job`, which follows every router's pins.
  void require_small_fabric(std::string_view job) const;

  std::uint64_t position_of(RouterId router) const;
  unsigned pin_bits(Pin pin) const;

  unsigned ports() const { return grid.ports(0); }
  unsigned terminals() const { return grid.terminals_per_router(); }
  unsigned flit_bits() const { return data_bits + 2 + vc_bits; }
  unsigned address_bits() const { return terminal_bits + position_bits; }
  unsigned header_bits() const { return address_bits() + (valiant || ugal ? position_bits + 1 : 0); }
  unsigned offers() const { return ugal ? neighbour_offers + random_routers : 0; }
  unsigned draw_bits() const { return std::max(random_routers * position_bits + offers() * kLotBits, 1U); }

  const FabricParams& fabric;
  const Grid& grid;
  std::vector<LinkSpec> links;  // per dimension
  FlitCount terminal_depth = 0;
  bool valiant = false;
  bool ugal = false;
  unsigned random_routers = 0;
  unsigned neighbour_offers = 0;
  unsigned data_bits = 0;
  unsigned vc_bits = 0;
  unsigned terminal_bits = 0;
  unsigned coordinate_bits = 1;
  unsigned position_bits = 0;
};

}  // namespace flitwave
