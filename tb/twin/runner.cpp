#include "flitwave/tb/twin/runner.hpp"

#include "flitwave/tb/waves/replay.hpp"

namespace flitwave {

Runner::Runner(const Scenario& scenario, const std::optional<std::string>& twin_folder)
    : scenario_(scenario) {
  if (!twin_folder) return;
  design_.emplace(scenario).require_small_fabric("the twin");
  library_.emplace(*design_, *twin_folder);
}

Results Runner::run(Simulation& simulation, std::vector<Watcher*> watchers) const {
  if (!library_) return simulation.run(watchers);
  LockStep lock_step(simulation.fabric(), *design_, *library_, id_range(0, design_->grid.routers()));
  watchers.push_back(&lock_step);
  Results results = simulation.run(watchers);
  results.twin = lock_step.results();
  return results;
}

std::string Runner::write_failure_waves(const std::filesystem::path& path, Simulation& simulation,
                                        const Results& results) const {
  if (!results.twin || !results.twin->difference)
    return flitwave::write_failure_waves(path, scenario_, simulation, results);
  const Address at = results.failed_check->at;
  LockStep lock_step(simulation.fabric(), *design_, *library_, {at.router});
  return flitwave::write_failure_waves(path, scenario_, simulation, results, {&lock_step},
                                       lock_step.signals(at.port));
}

}  // namespace flitwave
