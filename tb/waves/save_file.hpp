// The GTKWave save file that goes with a dump, laid out as the files in waves/ say.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "flitwave/hw/switch/probe.hpp"
#include "flitwave/tb/waves/planning.hpp"

namespace flitwave {

/// The translate filters, by name. They are saved beside a dump, so that its folder can be moved or shared.
std::span<const Named<std::string_view>> wave_filters();

std::filesystem::path save_file_path(const std::filesystem::path& dump);
std::filesystem::path filter_path(const std::filesystem::path& dump, std::string_view filter);

/// `plan.from` and `plan.to` are the cycles that the dump really covers, and `period` is in the dump's unit
/// of time.
std::string save_file_text(const std::filesystem::path& dump, const std::vector<Signal>& signals,
                           const WavePlan& plan, const Topology& topology, std::uint64_t period);

}  // namespace flitwave
