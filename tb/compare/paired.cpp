#include "flitwave/tb/compare/paired.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "flitwave/tb/stats/students_t.hpp"

namespace flitwave::compare {

double exact_mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value - values.front();
  return values.front() + sum / static_cast<double>(values.size());
}

PairedDifference paired_difference(std::span<const Pair> pairs, Pair steps, std::size_t tests) {
  std::vector<double> differences(pairs.size());
  std::ranges::transform(pairs, differences.begin(), [](Pair pair) { return pair.b - pair.a; });
  const double mean = exact_mean(differences);
  const auto count = static_cast<double>(pairs.size());
  double squares = 0;
  for (const double difference : differences) squares += (difference - mean) * (difference - mean);
  const double variance = std::max(squares / (count - 1), (steps.a * steps.a + steps.b * steps.b) / 12);
  return {mean, students_t(pairs.size(), 0.05 / static_cast<double>(tests)) * std::sqrt(variance / count)};
}

}  // namespace flitwave::compare
