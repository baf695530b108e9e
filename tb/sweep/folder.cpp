#include "flitwave/tb/sweep/folder.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarker = ".flitwave-sweep";
constexpr std::array kSweepNames{"results.csv", "sweep.json", "report.html", "plots", kPointsFolder, "slurm"};

[[noreturn]] void cannot_use(const fs::path& folder, std::string_view cause) {
  throw InputError(fmt::format("cannot use {} for a sweep: {}", folder.string(), cause));
}

/// The marker is tested last. Another sweep makes it before any other file, so that sweep's files never pass
/// for the user's.
void refuse_foreign_files(const fs::path& folder) {
  for (const char* name : kSweepNames) {
    if (fs::exists(fs::symlink_status(folder / name)) && !fs::exists(folder / kMarker))
      cannot_use(folder, fmt::format("no sweep made its {}; move that, or choose another folder", name));
  }
}

/// Unlike flock's lock, lockf's does not pass to children, so it ends with a killed sweep.
void lock_folder(const fs::path& folder, int marker) {
  if (lockf(marker, F_TLOCK, 0) == 0) return;
  if (errno == EACCES || errno == EAGAIN) {
    tell_user(fmt::format("flitwave: waiting for another sweep in {}\n", folder.string()));
    if (lockf(marker, F_LOCK, 0) == 0) return;
  }
  warn_user(fmt::format("cannot lock {}: {}", folder.string(), std::strerror(errno)));
}

std::string report_stamp(const fs::path& folder) {
  std::error_code no_plots;
  std::set<fs::path> files(fs::directory_iterator(folder / "plots", no_plots), {});
  files.insert({folder / "sweep.json", folder / "report.html"});
  std::string stamp = program_checksum();
  for (const fs::path& file : files) stamp += file.filename().string() + file_checksum(file);
  return digest(stamp);
}

}  // namespace

Descriptor claim_sweep_folder(const fs::path& folder) try {
  fs::create_directories(folder);
  refuse_foreign_files(folder);
  Descriptor marker(open((folder / kMarker).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE));
  if (marker.get() < 0) cannot_use(folder, std::strerror(errno));
  lock_folder(folder, marker.get());

  const std::string format = fmt::format("format: {}\n", kSweepFormat);
  std::array<char, 64> found{};
  if (read(marker.get(), found.data(), found.size() - 1) == 0) {
    if (const int error = write_fully(marker.get(), format)) cannot_use(folder, std::strerror(error));
  } else if (found.data() != format) {
    cannot_use(folder,
               fmt::format("its {} is not of format {}, which this version reads", kMarker, kSweepFormat));
  }
  fs::create_directories(folder / kPointsFolder);
  fs::create_directories(folder / kInputsFolder);
  return marker;
} catch (const fs::filesystem_error& error) {
  cannot_use(folder, error.code().message());
}

/// A failed write is ignored, as it only costs another drawing.
void stamp_report(const fs::path& folder) {
  std::ofstream(folder / kInputsFolder / "report") << report_stamp(folder);
}

bool is_report_current(const fs::path& folder) {
  std::string stamp;
  std::ifstream(folder / kInputsFolder / "report") >> stamp;
  return stamp == report_stamp(folder);
}

}  // namespace flitwave
