// A synthesized router: its cells, and what they add up to.
#pragma once

#include <unordered_map>

#include "flitwave/tb/cost/synthesis.hpp"

namespace flitwave {

using Net = std::uint32_t;

struct Netlist {
  /// The library must outlive it. Throws InputError.
  Netlist(const Synthesis& synthesis, const Liberty& liberty);

  struct Cell {
    const LibertyGroup* type;
    std::vector<std::pair<const LibertyGroup*, Net>> pins;
  };

  /// The net of this name, such as "flit_i[3]", if anything is joined to it.
  std::optional<Net> find(const std::string& name) const;

  std::vector<Cell> cells;
  std::unordered_map<std::string, Net> nets;
  std::vector<double> toggle_pj;  // per net: to charge its pins, and within the cells that it joins
  std::map<std::string, double> area_by_block;
  double leakage_mw = 0;
};

}  // namespace flitwave
