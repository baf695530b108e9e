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
  double steady_load = 0;  // flits per cycle for each terminal that sends; 0 if the traffic is not steady
  double terminal_rate = 1;

  /// The files that the scenario extends or names, by `path_as_text`. The cache fills in a stamp for each.
  std::map<std::string, std::string> files;
};

void to_json(Json& json, const PointCheck& check);
void from_json(const Json& json, PointCheck& check);

/// Holds the valid checks of the folder's last sweep. Make it before reading any of the scenario's files.
class CheckCache {
 public:
  /// Starts empty if the folder has no cache, or a damaged one, or one from another build.
  explicit CheckCache(std::filesystem::path sweep_folder);

  /// `key` stands for everything that decides a check but its files. Gives nothing if one of those changed.
  std::optional<PointCheck> recall(const std::string& key);

  void remember(const std::string& key, PointCheck check);

  /// The long lists of the checks' scenarios.
  SharedLists& lists() { return lists_; }

  /// Writes the checks that were recalled or remembered, and the files of their lists.
  void save() const;

 private:
  const std::string& stamp_of(const std::string& file);

  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  std::filesystem::path folder_;
  std::map<std::string, PointCheck> earlier_checks_;
  std::map<std::string, PointCheck> checks_;
  SharedLists earlier_lists_;
  SharedLists lists_;
  std::map<std::string, std::string> stamps_;  // so that each file is read once
};

}  // namespace flitwave
