// The distribution of a latency, in memory that grows only with the logarithm of the largest sample.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flitwave/models/core/types.hpp"
#include "flitwave/tb/stats/batch_means.hpp"

namespace flitwave {

class LatencyStats {
 public:
  /// A count of samples from `from` cycles up to the next bin.
  struct Bin {
    Cycle from;
    std::uint64_t count;
  };

  /// `time_bin` is the bin of BatchMeans in which the packet was created.
  void add(Cycle latency, unsigned time_bin);
  void double_window() { series_.double_window(); }
  const BatchMeans& series() const { return series_; }

  std::uint64_t count() const { return count_; }

  /// These three need at least one sample.
  double mean() const { return series_.mean(); }
  Cycle min() const { return min_; }
  Cycle max() const { return max_; }

  /// To a tenth of a percent, by nearest rank: exact below 16,384 cycles, and within one part in 8,192 above.
  Cycle percentile(double percent) const;

  /// Half the width of the mean's 95% confidence interval, by batch means; none with under two batches.
  std::optional<double> ci95() const;

  /// At most `most` bins of equal width, from the smallest sample to the largest.
  std::vector<Bin> histogram(unsigned most) const;

 private:
  std::vector<std::uint64_t> buckets_;
  BatchMeans series_;
  std::uint64_t count_ = 0;
  Cycle min_ = kNever;
  Cycle max_ = 0;
};

}  // namespace flitwave
