#include "flitwave/tb/sweep/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace flitwave {
namespace {

constexpr int kFullLoad = 100;  // loads are counted in hundredths
constexpr double kStableLatencyFactor = 5;

double load_of(int hundredths) { return static_cast<double>(hundredths) / kFullLoad; }

std::optional<double> number_at(const Json& row, const char* key) {
  const auto found = row.find(key);
  return found != row.end() && found->is_number() ? std::optional(found->get<double>()) : std::nullopt;
}

bool is_stable(const Json& row, std::optional<double> limit) {
  return row.at("status") == "ok" && (!limit || number_at(row, "latency.mean").value_or(0) <= *limit);
}

}  // namespace

Point Search::point_at(const std::string& scenario, double load) const {
  if (const auto probe = probes.find(load); probe != probes.end()) return probe->second;
  const bool beyond = saturation && load > *saturation + load_of(1);
  return {at_load(scenario, load), beyond ? 0 : latency_limit};
}

std::vector<double> Search::curve_loads() const {
  std::set<double> loads;
  for (const auto& [load, point] : probes) loads.insert(load);
  const auto top = static_cast<int>(std::lround(saturation.value_or(0) * kFullLoad));
  const int step = top > 50 ? 10 : top > 20 ? 5 : top > 10 ? 2 : 1;
  for (int load = step; load < top; load += step) loads.insert(load_of(load));
  return {loads.begin(), loads.end()};
}

Search find_saturation(const std::string& scenario, const RowSource& row_of) {
  Search search;
  const auto probe = [&](int load) {
    const Point point = search.point_at(scenario, load_of(load));
    search.probes.emplace(load_of(load), point);
    const std::optional<Json> row = row_of(point);
    return row && row->at("status") != "crashed" ? row : std::nullopt;
  };
  const std::optional<Json> lightest = probe(1);
  if (!lightest || lightest->at("status") == "invalid") return search;
  std::optional<double> zero_load = number_at(*lightest, "bounds.zero_load_latency");
  if (!zero_load) zero_load = number_at(*lightest, "latency.mean");
  if (zero_load) search.latency_limit = kStableLatencyFactor * *zero_load;

  // The analytic bound only steers the probes: the answer rests on simulated loads alone.
  const double ideal = std::min(number_at(*lightest, "bounds.ideal_throughput").value_or(1), 1.0);
  const int past_ideal = static_cast<int>(ideal * kFullLoad) + 1;
  int stable = is_stable(*lightest, search.latency_limit) ? 1 : 0;
  int unstable = stable == 1 ? kFullLoad + 1 : 1;
  while (unstable - stable > 1) {
    const int ceiling = stable < past_ideal ? std::min(unstable, past_ideal) : unstable;
    const int load = (stable + ceiling + 1) / 2;
    const std::optional<Json> row = probe(load);
    if (!row) return search;
    (is_stable(*row, search.latency_limit) ? stable : unstable) = load;
  }
  search.saturation = load_of(stable);
  return search;
}

}  // namespace flitwave
