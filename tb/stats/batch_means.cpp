#include "flitwave/tb/stats/batch_means.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "flitwave/tb/stats/students_t.hpp"

namespace flitwave {
namespace {

constexpr unsigned kMostBatches = 20;
constexpr unsigned kFewestBatches = 5;

// A few batches say little about their own correlation and skew, so both are measured on quarters of them. In
// a first-order autoregressive series, batches have about 0.3 of the correlation of their quarters.
constexpr double kBatchShareOfCorrelation = 0.3;
constexpr unsigned kPartsPerBatch = 4;
constexpr double kMostCorrelation = 0.5;

// Quarters that are independent and symmetric still give a widening of up to this, at two standard
// deviations.
constexpr double kChanceWidening = 1.08;

double average(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The sum of the products of deviations from the average, between values `lag` apart.
double deviation_products(std::span<const double> values, std::size_t lag) {
  const double centre = average(values);
  double sum = 0;
  for (std::size_t at = lag; at < values.size(); ++at)
    sum += (values[at] - centre) * (values[at - lag] - centre);
  return sum;
}

double lag_one_correlation(std::span<const double> means) {
  const double squares = deviation_products(means, 0);
  return squares > 0 ? deviation_products(means, 1) / squares : 0;
}

double skewness(std::span<const double> values) {
  const double centre = average(values);
  const double squares = deviation_products(values, 0);
  double cubes = 0;
  for (const double value : values) cubes += std::pow(value - centre, 3);
  return squares > 0 ? std::sqrt(static_cast<double>(values.size())) * cubes / std::pow(squares, 1.5) : 0;
}

double half_width_of(std::span<const double> means) {
  const auto count = static_cast<double>(means.size());
  return students_t(means.size()) * std::sqrt(deviation_products(means, 0) / (count - 1) / count);
}

/// Rare long queues skew latency, and a sample that is short of them looks both low and precise. This is how
/// much the Cornish-Fisher term for that skew lengthens the interval's upper side.
double widening_for_skew(std::span<const double> quarters, std::size_t batches) {
  const double t = students_t(batches);
  return 1 + std::max(skewness(quarters), 0.0) / std::sqrt(static_cast<double>(quarters.size())) *
                 (2 * t * t + 1) / (6 * t);
}

}  // namespace

void BatchMeans::double_window() {
  const std::array<Bin, kBins> before = std::exchange(bins_, {});
  for (unsigned bin = 0; bin < kBins; ++bin) {
    bins_[bin / 2].sum += before[bin].sum;
    bins_[bin / 2].count += before[bin].count;
  }
}

double BatchMeans::mean() const { return means_of(1).front(); }

/// Batches without a sample are left out.
std::vector<double> BatchMeans::means_of(unsigned batches) const {
  const unsigned width = kBins / batches;
  std::vector<double> means;
  for (unsigned first = 0; first < kBins; first += width) {
    Bin batch;
    for (const Bin& bin : std::span(bins_).subspan(first, width))
      batch = {batch.sum + bin.sum, batch.count + bin.count};
    if (batch.count > 0) means.push_back(batch.sum / static_cast<double>(batch.count));
  }
  return means;
}

std::optional<BatchMeans::Interval> BatchMeans::interval() const {
  std::optional<Interval> interval;
  for (unsigned batches = kMostBatches; batches >= kFewestBatches; batches /= 2) {
    const std::vector<double> means = means_of(batches);
    if (means.size() < 2) break;
    const std::vector<double> quarters = means_of(batches * kPartsPerBatch);
    const double correlation = std::max(lag_one_correlation(quarters), 0.0);
    const double widening =
        widening_for_skew(quarters, means.size()) * std::sqrt(1 + 2 * kBatchShareOfCorrelation * correlation);
    interval = {half_width_of(means) * (widening > kChanceWidening ? widening : 1),
                correlation > kMostCorrelation};
    if (!interval->correlated) return interval;
  }
  if (!interval) return std::nullopt;

  // No batches are long enough, so the means are treated as a first-order autoregressive series.
  const std::vector<double> means = means_of(kMostBatches);
  const double correlation = lag_one_correlation(means);
  interval->half_width =
      std::max(interval->half_width, half_width_of(means) * std::sqrt((1 + correlation) / (1 - correlation)));
  return interval;
}

double BatchMeans::initial_bias(double half_widths) const {
  const std::vector<double> means = means_of(kMostBatches);
  if (means.size() < kFewestBatches) return 0;
  const auto marginal_error = [](std::span<const double> kept) {
    return deviation_products(kept, 0) / static_cast<double>(kept.size() * kept.size());
  };
  std::span<const double> best = means;
  for (std::size_t dropped = 1; dropped <= means.size() / 2; ++dropped)
    best = std::ranges::min(best, std::span(means).subspan(dropped), {}, marginal_error);
  const double bias = std::abs(average(best) - average(means));
  return bias > half_widths * half_width_of(best) ? bias : 0;
}

}  // namespace flitwave
