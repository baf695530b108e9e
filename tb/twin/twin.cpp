#include "flitwave/tb/twin/twin.hpp"

#include "flitwave/tb/waves/replay.hpp"

namespace flitwave {
namespace {

const RtlDesign& small_enough(const RtlDesign& design) {
  design.require_small_fabric("the twin");
  return design;
}

}  // namespace

Twin::Twin(const Scenario& scenario, const std::filesystem::path& folder)
    : scenario_(scenario), design_(scenario), library_(small_enough(design_), folder) {}

Results Twin::run(Simulation& simulation, std::vector<Watcher*> watchers) const {
  LockStep lock_step(simulation.fabric(), design_, library_, id_range(0, design_.grid.routers()));
  watchers.push_back(&lock_step);
  Results results = simulation.run(watchers);
  results.twin = lock_step.results();
  return results;
}

std::string Twin::write_failure_waves(const std::filesystem::path& path, Simulation& simulation,
                                      const Results& results) const {
  if (!results.twin->difference) return flitwave::write_failure_waves(path, scenario_, simulation, results);
  const Address at = results.failed_check->at;
  LockStep lock_step(simulation.fabric(), design_, library_, {at.router});
  return flitwave::write_failure_waves(path, scenario_, simulation, results, {&lock_step},
                                       lock_step.signals(at.port));
}

}  // namespace flitwave
