// Remembers what checking a sweep's points found, because a check can cost as much as a run.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "flitwave/tb/sweep/point_inputs.hpp"

namespace flitwave {

/// What came of reading the scenario with one choice of the varied values.
struct PointCheck {
  std::string scenario;  // abridged; empty if invalid
  std::string error;
  bool is_steps = false;
  bool holds_for_any_seed = false;
  std::vector<std::string> warnings;
  std::vector<std::string> files;  // that the scenario extends or names, by `path_as_text`
  double steady_load = 0;          // per sender; 0 if the traffic is not steady
};

void to_json(Json& json, const PointCheck& check);
void from_json(const Json& json, PointCheck& check);

/// The file's real path and a checksum of its bytes. It is empty if the file cannot be read twice.
std::string file_stamp(const std::filesystem::path& path);

/// Holds the valid checks of the folder's last sweep. Make it before reading any of the scenario's files.
class CheckCache {
 public:
  /// Starts empty if the folder has no cache, or a damaged one.
  explicit CheckCache(std::filesystem::path sweep_folder);

  /// `key` stands for everything that decides a check but its files. Gives nothing if one of those changed.
  std::optional<PointCheck> recall(const std::string& key);

  void remember(const std::string& key, const PointCheck& check);

  /// The long lists of the checks' scenarios.
  SharedLists& lists() { return lists_; }

  /// Writes the checks that were recalled or remembered, and the files of their lists.
  void save() const;

 private:
  const std::string& stamp_of(const std::string& file);
  bool changed_since_start(const std::string& file) const;

  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  std::filesystem::path folder_;
  std::map<std::string, PointCheck> earlier_checks_;
  std::map<std::string, std::string> earlier_stamps_;
  SharedLists earlier_lists_;
  std::map<std::string, PointCheck> checks_;
  std::map<std::string, std::string> stamps_;
  SharedLists lists_;
};

}  // namespace flitwave
