// HTML reports. The Python program that draws them, scripts/flitwave_report, is built into this one.
#pragma once

#include <filesystem>
#include <string_view>

namespace flitwave {

/// Throws InputError, saying what to install, unless reports can be drawn. It is quick.
void require_report_tools();

/// Draws report.html and plots/ from the folder's sweep.json. Throws InputError.
void write_sweep_report(const std::filesystem::path& folder);

/// Removes report.html and the plots that a report drew. The user's files and renamed copies stay.
void remove_sweep_report(const std::filesystem::path& folder);

/// Throws InputError unless `write_report` has its tools, and can write this page and its plots.
void prepare_report(const std::filesystem::path& page);

/// Where the plots of such a page go.
std::filesystem::path plots_folder(const std::filesystem::path& page);

/// Draws the page and its plots from the JSON of a run or a comparison. Throws InputError.
void write_report(const std::filesystem::path& page, std::string_view results);

}  // namespace flitwave
