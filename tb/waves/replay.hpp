// Runs are deterministic, so the cycles that turn out to matter are replayed rather than all recorded.
#pragma once

#include <filesystem>
#include <string>

#include "flitwave/tb/waves/wave_dump.hpp"

namespace flitwave {

/// Replays to the end of the plan's window, and returns what `WaveDump::finish` does.
std::string replay_into(WaveDump& dump, Simulation& simulation, const WavePlan& plan,
                        std::vector<Watcher*> watchers = {});

/// Writes the waveform of a deadlock or a failed check. The failure matters more than its picture, so a file
/// that cannot be written is only reported, in the returned text.
std::string write_failure_waves(const std::filesystem::path& path, const Scenario& scenario,
                                Simulation& simulation, const Results& results,
                                std::vector<Watcher*> watchers = {}, std::vector<Signal> twin = {});

}  // namespace flitwave
