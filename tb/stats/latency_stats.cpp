#include "flitwave/tb/stats/latency_stats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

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

void LatencyStats::add(Cycle latency, unsigned batch) {
  const std::size_t bucket = bucket_of(latency);
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  batches_[batch].sum += static_cast<double>(latency);
  ++batches_[batch].count;
  ++count_;
  min_ = std::min(min_, latency);
  max_ = std::max(max_, latency);
}

double LatencyStats::mean() const {
  double sum = 0;
  for (const Batch& batch : batches_) sum += batch.sum;
  return sum / static_cast<double>(count_);
}

Cycle LatencyStats::percentile(unsigned percent) const {
  const std::uint64_t rank = (count_ * percent + 99) / 100;
  if (rank == count_) return max_;
  std::size_t bucket = 0;
  for (std::uint64_t seen = buckets_[0]; seen < rank; seen += buckets_[bucket]) ++bucket;
  return std::max(least_in(bucket), min_);
}

std::optional<double> LatencyStats::ci95() const {
  std::vector<double> means;
  for (const Batch& batch : batches_) {
    if (batch.count > 0) means.push_back(batch.sum / static_cast<double>(batch.count));
  }
  if (means.size() < 2) return std::nullopt;
  const auto batches = static_cast<double>(means.size());
  double centre = 0;
  double squares = 0;
  for (const double each : means) centre += each;
  centre /= batches;
  for (const double each : means) squares += (each - centre) * (each - centre);
  return boost::math::quantile(boost::math::students_t(batches - 1), 0.975) *
         std::sqrt(squares / (batches - 1) / batches);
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
