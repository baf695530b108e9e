// Finished points, a file each, named by what decides their results.
#pragma once

#include <filesystem>

#include "flitwave/tb/sweep/point.hpp"

namespace flitwave {

inline constexpr int kSweepFormat = 1;

/// The program's version and build id, so that a changed program reuses no point.
std::string build_identity();

/// A hash that can be a file's name.
std::string digest(const std::string& text);

/// Any number of processes may read and write one store.
class PointStore {
 public:
  explicit PointStore(const std::filesystem::path& sweep_folder) : folder_(sweep_folder / "points") {}

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path sweep_folder() const { return folder_.parent_path(); }

  /// Makes `find` see what other machines have stored, and removes what killed processes were writing.
  void refresh() const;

  /// Nothing if the point's file is missing or damaged.
  std::optional<Json> find(const Point& point) const;

  /// Nor if the point crashed or could not be loaded, as the cause may have passed.
  std::optional<Json> find_reusable(const Point& point) const;

  void put(const Point& point, const Json& row) const;

 private:
  std::string name_of(const Point& point) const;

  std::filesystem::path folder_;
  std::string build_ = build_identity();
};

}  // namespace flitwave
