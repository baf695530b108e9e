// The distribution of a latency, in memory that grows only with the logarithm of the largest sample.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

class LatencyStats {
 public:
  /// The window is cut into this many batches, by creation cycle.
  static constexpr unsigned kBatches = 20;

  /// A count of samples from `from` cycles up to the next bin.
  struct Bin {
    Cycle from;
    std::uint64_t count;
  };

  void add(Cycle latency, unsigned batch);

  std::uint64_t count() const { return count_; }

  /// These need a sample.
  double mean() const;
  Cycle min() const { return min_; }
  Cycle max() const { return max_; }

  /// By nearest rank: exact below 16,384 cycles, and within one part in 8,192 above.
  Cycle percentile(unsigned percent) const;

  /// Half the width of the mean's 95% confidence interval, by batch means; none with under two batches.
  std::optional<double> ci95() const;

  /// At most `most` bins of equal width, from the smallest sample to the largest.
  std::vector<Bin> histogram(unsigned most) const;

 private:
  struct Batch {
    double sum = 0;  // exact up to 2^53, so the order of the samples does not matter
    std::uint64_t count = 0;
  };

  std::vector<std::uint64_t> buckets_;
  std::array<Batch, kBatches> batches_{};
  std::uint64_t count_ = 0;
  Cycle min_ = kNever;
  Cycle max_ = 0;
};

}  // namespace flitwave
