// Tells whether a sweep's report is up to date, since drawing one can take longer than the rest of a rerun.
#pragma once

#include <filesystem>

namespace flitwave {

/// Notes that this build has just drawn the folder's report from its sweep.json.
void stamp_report(const std::filesystem::path& sweep_folder);

/// Whether the build, sweep.json, the page and the plots are all as they were at `stamp_report`.
bool is_report_current(const std::filesystem::path& sweep_folder);

}  // namespace flitwave
