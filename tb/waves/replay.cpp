#include "flitwave/tb/waves/replay.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {
namespace {

class StopAfter final : public Watcher {
 public:
  explicit StopAfter(Cycle last) : last_(last) {}
  bool wants_to_stop(Cycle next) override { return next > last_; }

 private:
  Cycle last_;
};

}  // namespace

std::string replay_into(WaveDump& dump, Simulation& simulation, const WavePlan& plan,
                        std::vector<Watcher*> watchers) {
  StopAfter stop(plan.to);
  simulation.reset();
  dump.attach(simulation.fabric(), plan);
  watchers.insert(watchers.end(), {&dump, &stop});
  simulation.run(watchers);
  return dump.finish();
}

std::string write_failure_waves(const std::filesystem::path& path, const Scenario& scenario,
                                Simulation& simulation, const Results& results,
                                std::vector<Watcher*> watchers, std::vector<Signal> twin) {
  try {
    std::deque<OutputFile> files;
    const auto open = [&](const std::filesystem::path& each) -> OutputFile& {
      return files.emplace_back(each);
    };
    WaveDump dump(path, open, scenario.scale.clock_picoseconds);
    WavePlan plan = plan_for_failure(results, scenario.topology());
    plan.twin = std::move(twin);
    std::string text = replay_into(dump, simulation, plan, std::move(watchers));
    commit_together(files);
    return text;
  } catch (const InputError& error) {
    return fmt::format("There is no waveform of the failure: {}\n", error.what());
  }
}

}  // namespace flitwave
