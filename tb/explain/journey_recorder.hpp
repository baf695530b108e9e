#pragma once

#include <optional>

#include "flitwave/tb/explain/journey.hpp"
#include "flitwave/tb/sim/simulation.hpp"

namespace flitwave {

struct RecordedRun {
  std::optional<Journey> journey;  // none if the packet never left its source
  Results results;                 // of the run up to its delivery
};

/// Runs the simulation until the packet is delivered, following it alone.
RecordedRun record_journey(Simulation& simulation, PacketId packet, std::vector<Watcher*> watchers = {});

}  // namespace flitwave
