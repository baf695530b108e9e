// The difference between two designs in one figure, from runs that share their seeds.
#pragma once

#include <span>

namespace flitwave::compare {

struct Pair {
  double a = 0;
  double b = 0;
};

struct PairedDifference {
  double mean = 0;        // of b - a
  double half_width = 0;  // of its confidence interval

  bool excludes_zero() const { return mean > half_width || mean < -half_width; }
};

/// Taken about the first value, so that equal values have exactly that value as their mean.
double exact_mean(std::span<const double> values);

/// Student's t on two or more pairs. The interval is one of `tests` that all hold together with 95%
/// confidence, by Bonferroni's rule.
///
/// Figures that come in whole steps can differ equally on a few seeds by chance, which would look like
/// certainty. So a pair's variance is taken to be at least that of rounding its two figures to their `steps`.
PairedDifference paired_difference(std::span<const Pair> pairs, Pair steps, std::size_t tests);

}  // namespace flitwave::compare
