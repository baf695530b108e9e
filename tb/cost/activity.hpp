// Energy from the scenario's own traffic. The netlist runs in lock step with up to 64 of the model's
// switches, and every toggle of every net is counted.
#pragma once

#include "flitwave/tb/cost/netlist.hpp"
#include "flitwave/tb/sim/simulation.hpp"

namespace flitwave {

/// Sums over the routers and the cycles that were sampled.
struct Energy {
  std::size_t routers = 0;
  Cycle cycles = 0;
  std::uint64_t flit_hops = 0;
  double clock_pj = 0;
  double logic_pj = 0;
  Status status = Status::ok;  // or a deadlock or a failed check, which leaves no figure
};

/// Throws InputError if the netlist ever differs from the model.
Energy measure_energy(const RtlDesign& design, const Netlist& netlist, Simulation& simulation);

}  // namespace flitwave
