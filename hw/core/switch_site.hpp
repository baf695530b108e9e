#pragma once

#include <vector>

#include "flitwave/hw/core/fabric_config.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/core/workspace.hpp"

namespace flitwave {

/// A switch's place in its fabric, from which any kind of core is built. The lists have an entry per port.
struct SwitchSite {
  RouterId id;
  const FabricConfig& config;
  PacketPool& packets;
  Workspace& workspace;

  std::vector<FlitCount> input_depths;   // flits per VC; 0 where the port is unconnected
  std::vector<FlitCount> output_depths;  // the same for the buffers downstream
  std::vector<Delay> credit_loops;       // of the outputs
  std::vector<bool> from_terminal;
  std::vector<double> output_rates;  // flits per cycle; empty if they are all 1
  bool senses_congestion = false;    // the routing, or a choice among parallel links, asks for it

  Port ports() const { return static_cast<Port>(input_depths.size()); }
};

}  // namespace flitwave
