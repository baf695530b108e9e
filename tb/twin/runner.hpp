// Runs a simulation, with the RTL beside every switch if `--twin` asks for that.
#pragma once

#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/twin/lock_step.hpp"

namespace flitwave {

class Runner {
 public:
  /// With a `twin_folder`, builds the RTL that is there, or our own if it is empty. Throws InputError.
  Runner(const Scenario& scenario, const std::optional<std::string>& twin_folder);

  Results run(Simulation& simulation, std::vector<Watcher*> watchers = {}) const;

  /// As the free function, but the waveform of a difference from the RTL also has the RTL's side.
  std::string write_failure_waves(const std::filesystem::path& path, Simulation& simulation,
                                  const Results& results) const;

 private:
  const Scenario& scenario_;
  std::optional<RtlDesign> design_;  // these two are the twin
  std::optional<RouterLibrary> library_;
};

}  // namespace flitwave
