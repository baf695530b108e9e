// What `--twin` adds to a run.
#pragma once

#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/twin/lock_step.hpp"

namespace flitwave {

class Twin {
 public:
  /// Builds the RTL in `folder`, or our own if that is empty. Throws InputError.
  Twin(const Scenario& scenario, const std::filesystem::path& folder);

  /// Simulation::run, with the RTL beside every switch.
  Results run(Simulation& simulation, std::vector<Watcher*> watchers = {}) const;

  /// As the free function, but the waveform of a difference also has the RTL's side.
  std::string write_failure_waves(const std::filesystem::path& path, Simulation& simulation,
                                  const Results& results) const;

 private:
  const Scenario& scenario_;
  RtlDesign design_;
  RouterLibrary library_;
};

}  // namespace flitwave
