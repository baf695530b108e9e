// The figures that a comparison weighs, and which runs may speak for each.
#pragma once

#include "flitwave/tb/compare/paired.hpp"
#include "flitwave/tb/compare/trial.hpp"

namespace flitwave::compare {

enum class Better : std::int8_t { lower = -1, neither = 0, higher = 1 };

struct Metric {
  std::string key;    // the result's dotted name
  std::string title;  // such as "mean latency of flow video"
  std::string unit;
  Better better = Better::neither;
  bool ends_workload = false;  // it is the time that a finite workload takes
  bool shown = true;           // false if it only repeats another metric in the other units

  std::array<std::vector<std::optional<double>>, 2> samples;  // by side and seed, where they can be trusted
  std::array<std::optional<double>, 2> means;
  std::optional<PairedDifference> difference;
  std::string obstacle;  // why there is no difference

  bool differs() const { return difference && difference->excludes_zero(); }

  /// For a metric that differs: 1 if the second design is the better in it, -1 if the worse, else 0.
  int gain() const { return static_cast<int>(better) * (difference->mean > 0 ? 1 : -1); }
};

/// Each figure that either side has, the most telling first.
std::vector<Metric> weigh(const Trial& trial);

}  // namespace flitwave::compare
