#include "flitwave/tb/stats/latency_stats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace flitwave {
namespace {

// A bucket is a latency's leading bits, like a floating-point number.
constexpr unsigned kPrecisionBits = 14;
constexpr std::size_t kBucketsPerOctave = std::size_t{1} << (kPrecisionBits - 1);

std::size_t bucket_of(Cycle latency) {
  const auto value = static_cast<std::uint64_t>(latency);
  const auto dropped = static_cast<unsigned>(std::bit_width(value >> kPrecisionBits));
  return dropped * kBucketsPerOctave + (value >> dropped);
}

Cycle least_in(std::size_t bucket) {
  const std::size_t dropped = std::max<std::size_t>(bucket / kBucketsPerOctave, 1) - 1;
  return static_cast<Cycle>((bucket - dropped * kBucketsPerOctave) << dropped);
}

}  // namespace

void LatencyStats::add(Cycle latency, unsigned time_bin) {
  const std::size_t bucket = bucket_of(latency);
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  series_.add(static_cast<double>(latency), time_bin);
  ++count_;
  min_ = std::min(min_, latency);
  max_ = std::max(max_, latency);
}

Cycle LatencyStats::percentile(double percent) const {
  const std::uint64_t rank = (count_ * std::llround(10 * percent) + 999) / 1000;
  if (rank == count_) return max_;
  std::size_t bucket = 0;
  for (std::uint64_t seen = buckets_[0]; seen < rank; seen += buckets_[bucket]) ++bucket;
  return std::max(least_in(bucket), min_);
}

std::optional<double> LatencyStats::ci95() const {
  const std::optional<BatchMeans::Interval> interval = series_.interval();
  return interval ? std::optional(interval->half_width) : std::nullopt;
}

std::vector<LatencyStats::Bin> LatencyStats::histogram(unsigned most) const {
  if (count_ == 0) return {};
  const Cycle width = (max_ - min_) / most + 1;
  std::vector<Bin> bins;
  for (Cycle from = min_; from <= max_; from += width) bins.push_back({from, 0});
  for (std::size_t bucket = bucket_of(min_); bucket < buckets_.size(); ++bucket) {
    bins[(std::max(least_in(bucket), min_) - min_) / width].count += buckets_[bucket];
  }
  return bins;
}

}  // namespace flitwave
