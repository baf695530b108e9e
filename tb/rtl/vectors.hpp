#pragma once

#include <string>

#include "flitwave/tb/rtl/design.hpp"
#include "flitwave/tb/sim/simulation.hpp"

namespace flitwave {

struct Vectors {
  std::string text;  // in the format that hw/rtl/testbench/flitwave_testbench.sv describes
  Cycle cycles = 0;
  std::uint64_t flits = 0;  // that leave the fabric
};

/// What crosses the pins of flitwave_fabric at the start of the scenario's run.
Vectors record_vectors(const RtlDesign& design, Simulation& simulation);

}  // namespace flitwave
