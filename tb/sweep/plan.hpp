// What a sweep is to simulate, and the rows that it has so far.
#pragma once

#include <set>

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/sweep/axis.hpp"
#include "flitwave/tb/sweep/task.hpp"

namespace flitwave {

class SweepPlan {
 public:
  /// Reads the scenario for every choice of values. Throws InputError if none is valid.
  SweepPlan(const std::filesystem::path& path, std::vector<std::string> settings, std::vector<Axis> axes,
            bool saturation, bool steps);

  /// The scenario before anything is varied or, if that is incomplete, the first valid point.
  const Scenario& base() const { return *base_; }
  const std::set<std::string>& warnings() const { return warnings_; }
  std::vector<std::string> varied_keys() const;

  /// These come first, as they decide the points.
  std::vector<Task> searches() const;
  std::vector<Task> points(const PointStore& store) const;

  /// A row a point, all with the same keys. A point that is not in the store gets the row `missing`.
  Json rows(const PointStore& store, const Json& missing) const;

 private:
  /// One value of each axis.
  struct Choice {
    Json labels;           // the varied keys, and the load
    std::string scenario;  // resolved; empty if invalid
    std::string error;
  };

  struct Row {
    Json labels;
    std::optional<Point> point;  // none if invalid
    std::string error;
    std::optional<double> saturation;
  };

  Choice choose(const std::vector<std::string>& values);
  Scenario load(std::span<const std::string> more_settings) const;
  std::vector<Row> layout(const PointStore& store) const;

  std::filesystem::path path_;
  std::string text_;
  std::vector<std::string> settings_;
  std::vector<Axis> axes_;
  bool saturation_;
  std::optional<Model> model_;  // none: each point's own
  std::optional<Scenario> base_;
  std::set<std::string> warnings_;
  std::vector<Choice> choices_;
};

}  // namespace flitwave
