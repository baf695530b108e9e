// Maps a router to standard cells with Yosys, and times it with OpenSTA.
#pragma once

#include "flitwave/tb/cost/liberty.hpp"
#include "flitwave/tb/rtl/design.hpp"

namespace flitwave {

struct Synthesis {
  std::string blif;  // the netlist
  double period_ns = 0;
  double slew_ns = 0;                      // the mean over all the cells' outputs
  std::vector<std::string> critical_path;  // the blocks that it runs through
};

/// Throws InputError unless the tools are installed.
void require_synthesis_tools();

/// Takes it from the cache if it can. Throws InputError.
Synthesis synthesize(const RtlDesign& design, const Liberty& liberty);

/// The block that a cell or a pin of the netlist is in, such as "crossbar". Empty for a port of the router.
std::string block_of(std::string_view name);

}  // namespace flitwave
