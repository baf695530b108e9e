#include "flitwave/tb/sweep/report_stamp.hpp"

#include <fstream>
#include <set>

#include "flitwave/tb/sweep/check_cache.hpp"
#include "flitwave/tb/sweep/store.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

fs::path report_stamp_file(const fs::path& folder) { return folder / kInputsFolder / "report"; }

std::string report_stamp(const fs::path& folder) {
  std::error_code no_plots;
  std::set<fs::path> files(fs::directory_iterator(folder / "plots", no_plots), {});
  files.insert({folder / "sweep.json", folder / "report.html"});
  std::string stamps = build_identity();
  for (const fs::path& file : files) stamps += file_stamp(file);
  return digest(stamps);
}

}  // namespace

/// A stamp that cannot be written whole only costs another drawing.
void stamp_report(const fs::path& sweep_folder) {
  std::ofstream(report_stamp_file(sweep_folder)) << report_stamp(sweep_folder);
}

bool is_report_current(const fs::path& sweep_folder) {
  std::string stamp;
  std::ifstream(report_stamp_file(sweep_folder)) >> stamp;
  return stamp == report_stamp(sweep_folder);
}

}  // namespace flitwave
