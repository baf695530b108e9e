#include "flitwave/tb/sweep/folder.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/sweep/point_inputs.hpp"
#include "flitwave/tb/sweep/store.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarker = ".flitwave-sweep";
constexpr std::array kSweepNames{"results.csv", "sweep.json", "report.html", "plots", "points", "slurm"};

[[noreturn]] void cannot_use(const fs::path& folder, std::string_view cause) {
  throw InputError(fmt::format("cannot use {} for a sweep: {}", folder.string(), cause));
}

/// A sweep makes the marker before any other file, so looking for it last cannot mistake a sweep's files.
void refuse_foreign_files(const fs::path& folder) {
  for (const char* name : kSweepNames) {
    if (fs::exists(fs::symlink_status(folder / name)) && !fs::exists(folder / kMarker))
      cannot_use(folder, fmt::format("no sweep made its {}; move that, or choose another folder", name));
  }
}

}  // namespace

FolderClaim::FolderClaim(const fs::path& folder) try {
  fs::create_directories(folder);
  refuse_foreign_files(folder);
  marker_.reset(std::fopen((folder / kMarker).c_str(), "a+e"));
  if (!marker_) cannot_use(folder, std::strerror(errno));
  lock(folder);

  const std::string format = fmt::format("format: {}\n", kSweepFormat);
  std::array<char, 64> found{};
  if (std::fread(found.data(), 1, found.size() - 1, marker_.get()) == 0) {
    if (std::fputs(format.c_str(), marker_.get()) < 0 || std::fflush(marker_.get()) != 0)
      cannot_use(folder, std::strerror(errno));
  } else if (found.data() != format) {
    cannot_use(folder,
               fmt::format("its {} is not of format {}, which this version reads", kMarker, kSweepFormat));
  }
  fs::create_directories(PointStore(folder).folder());
  fs::create_directories(folder / kInputsFolder);
} catch (const fs::filesystem_error& error) {
  cannot_use(folder, error.code().message());
}

/// Unlike flock's, this lock does not pass to children, so it ends with a killed sweep.
void FolderClaim::lock(const fs::path& folder) const {
  const int file = fileno(marker_.get());
  if (lockf(file, F_TLOCK, 0) == 0) return;
  if (errno == EACCES || errno == EAGAIN) {
    tell_user(fmt::format("flitwave: waiting for another sweep in {}\n", folder.string()));
    if (lockf(file, F_LOCK, 0) == 0) return;
  }
  warn_user(fmt::format("cannot lock {}: {}", folder.string(), std::strerror(errno)));
}

}  // namespace flitwave
