// The mean of a correlated series, such as the latencies of successive packets, and how far to trust it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace flitwave {

class BatchMeans {
 public:
  /// The window is cut into this many equal spans of time. A batch is a run of adjacent bins.
  static constexpr unsigned kBins = 80;

  struct Interval {
    double half_width = 0;    // of the mean's 95% confidence interval
    bool correlated = false;  // even at the longest batches, so the interval is only an estimate
  };

  void add(double sample, unsigned bin) {
    bins_[bin].sum += sample;
    ++bins_[bin].count;
  }

  /// Moves the samples into the first half of the bins, for a window that has become twice as long.
  void double_window();

  /// Needs a sample.
  double mean() const;

  /// Student's t over the means of 20, 10 or 5 batches: the shortest that are uncorrelated. There is none
  /// unless two batches have samples.
  std::optional<Interval> interval() const;

  /// How far the mean moves when the start of the window is dropped as the MSER rule advises. It is 0 if
  /// the move is within so many half-widths of the interval of what remains.
  double initial_bias(double half_widths = 1) const;

 private:
  struct Bin {
    double sum = 0;  // exact for whole numbers up to 2^53, so the order of the samples does not matter
    std::uint64_t count = 0;
  };

  std::vector<double> means_of(unsigned batches) const;

  std::array<Bin, kBins> bins_{};
};

}  // namespace flitwave
