// A sweep's folder: its format, its lock, and whether its report is up to date.
#pragma once

#include <filesystem>

#include "flitwave/tb/io/descriptor.hpp"

namespace flitwave {

inline constexpr int kSweepFormat = 1;
inline constexpr const char* kPointsFolder = "points";
inline constexpr const char* kInputsFolder = ".flitwave-inputs";  // what the points share, and the caches

/// Makes the folder if need be, waits for any other sweep in it to end, and locks it until the result is
/// closed. Throws InputError if the folder is of another format, or has a file of the user's in the way.
Descriptor claim_sweep_folder(const std::filesystem::path& folder);

/// Notes that the report has just been drawn, since drawing it again can take longer than the rest of a
/// rerun.
void stamp_report(const std::filesystem::path& folder);

/// Whether the program, sweep.json, the page and the plots are all as they were at `stamp_report`.
bool is_report_current(const std::filesystem::path& folder);

}  // namespace flitwave
