// What a comparison comes to, in words for a reader who will not study its table.
#pragma once

#include "flitwave/tb/compare/metrics.hpp"

namespace flitwave::compare {

struct Verdict {
  /// Of the second design against the first: better, worse, mixed, different, no_difference or undecided.
  std::string outcome;
  std::string headline;
  std::string metric;              // the key of the metric that the headline rests on, if any
  std::vector<std::string> notes;  // what else the reader must know
  bool like_for_like = true;       // both did the same work, so that one can be called better
};

Verdict verdict_on(const Trial& trial, std::span<const Metric> metrics);

/// A few words on one metric, such as "worse" or "not compared: both saturated".
std::string finding_on(const Metric& metric, const Verdict& verdict);

/// Four significant figures, or a whole number.
std::string figure_text(double value);

/// A share as a percentage, such as "14.7%".
std::string percent_text(double share);

}  // namespace flitwave::compare
