// Stores each finished point in a file, whose name is a hash of all that decides its results.
#pragma once

#include "flitwave/tb/sweep/folder.hpp"
#include "flitwave/tb/sweep/point.hpp"

namespace flitwave {

/// The program's version and checksum, so that a changed program reuses no point.
std::string build_identity();

/// Any number of processes may read and write one store.
class PointStore {
 public:
  explicit PointStore(const std::filesystem::path& sweep_folder) : folder_(sweep_folder / kPointsFolder) {}

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path sweep_folder() const { return folder_.parent_path(); }

  /// Makes `find` see what other machines have stored, and removes what killed processes were writing.
  void refresh() const;

  /// Nothing if the point's file is missing or damaged.
  std::optional<Json> find(const Point& point) const;

  /// As `find`, but also nothing if the point crashed or was refused, since the cause may have passed.
  std::optional<Json> find_reusable(const Point& point) const;

  void put(const Point& point, const Json& row) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace flitwave
