// What a sweep is to simulate, and the rows that it has so far.
#pragma once

#include <set>

#include "flitwave/tb/sweep/checker.hpp"
#include "flitwave/tb/sweep/task.hpp"

namespace flitwave {

class SweepPlan {
 public:
  /// Checks every design with every choice of values, in `workers` processes. Throws InputError if a design
  /// is valid with none, or is given twice.
  SweepPlan(PointChecker& checker, std::span<const DesignFile> designs, std::vector<Axis> axes,
            bool saturation, unsigned workers);

  /// Each design before anything is varied or, if that is incomplete, its first valid point.
  const std::vector<Scenario>& bases() const { return bases_; }
  const std::set<std::string>& warnings() const { return warnings_; }
  std::vector<std::string> varied_keys() const;

  /// Whether any point answers in real units, as one must where the clocks differ.
  bool real_units() const { return real_units_; }

  /// The valid choices of values, as they were typed.
  const std::vector<std::string>& scenarios() const { return scenarios_; }

  /// The searches must be performed first, because they decide the points.
  std::vector<Task> searches() const;
  std::vector<Task> points(const PointStore& store) const;

  /// A row for each point, all with the same keys. A point that is not in the store gets the row `missing`.
  /// `costs` has further columns, by scenario.
  Json rows(const PointStore& store, const Json& missing, const std::map<std::string, Json>& costs) const;

  /// Why a point with a trace, a job or a plug-in was refused after it had passed its check, if any was.
  std::optional<std::string> late_refusal(const PointStore& store) const;

 private:
  struct Row {
    Json labels;                 // the varied keys, and the load
    std::optional<Point> point;  // none if invalid
    std::string error;
    bool reads_file = false;
    std::optional<double> saturation;
    double terminal_rate = 1;
  };

  void add_design(PointChecker& checker, const DesignFile& design, unsigned workers);
  Row choose(const DesignFile& design, const std::vector<std::string>& values, const PointCheck& check);
  std::vector<Row> layout(const PointStore& store) const;

  std::vector<Axis> axes_;
  bool saturation_;
  bool several_designs_;
  bool real_units_ = false;
  std::vector<Scenario> bases_;
  std::set<std::string> warnings_;
  std::vector<std::string> scenarios_;
  std::vector<Row> choices_;  // for each design and choice of values; a search turns each into several rows
};

}  // namespace flitwave
