#include "flitwave/tb/sweep/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "flitwave/tb/io/rounding.hpp"

namespace flitwave {
namespace {

constexpr int kFullLoad = 100;  // loads are counted in hundredths
constexpr double kStableLatencyFactor = 5;
constexpr double kCarriedShare = 0.95;  // of the load; a run that gets less falls clearly short
constexpr double kRounding = 1e-6;

/// An unsettled run that delivers less of what it offers than this is likely to be slightly overloaded.
constexpr double kKeptUpShare = 0.99;

double load_of(int hundredths) { return static_cast<double>(hundredths) / kFullLoad; }

enum class Stability : std::uint8_t { stable, unstable, unknown };

/// The share of the measured packets that a count, such as "packets.lost", is.
double share_of_packets(const Json& row, const char* key) {
  return number_at(row, key).value_or(0) / std::max(number_at(row, "packets.created").value_or(0), 1.0);
}

/// The load as a share of the most that the analysis allows, or 0 if that is not known.
double share_of_ideal(const Json& row) {
  const std::optional<double> ideal = number_at(row, "bounds.ideal_throughput");
  const double routable = 1 - share_of_packets(row, "packets.unroutable");
  return ideal ? number_at(row, "throughput.demanded").value_or(0) * routable / *ideal : 0;
}

/// One throughput over another; 1 if there is nothing to compare.
double ratio_of(const Json& row, const char* key, const char* whole_key) {
  const double whole = number_at(row, whole_key).value_or(0);
  return whole > 0 ? number_at(row, key).value_or(0) / whole : 1;
}

Stability stability_of(const Json& row, std::optional<double> limit) {
  const bool unsettled = row.at("status") == "unsettled";
  const bool too_slow = limit && number_at(row, "latency.mean") > limit;
  if ((row.at("status") != "ok" && !unsettled) || too_slow || share_of_ideal(row) > 1 + kRounding)
    return Stability::unstable;

  const double noise = 3 / std::sqrt(std::max(number_at(row, "packets.created").value_or(0), 1.0));
  const double clearly_short = std::min(kCarriedShare, 1 - noise);
  const double accounted_for = ratio_of(row, "throughput.accepted", "throughput.offered") +
                               share_of_packets(row, "packets.unroutable") +
                               share_of_packets(row, "packets.lost");
  if (unsettled && accounted_for < kKeptUpShare)
    return accounted_for < clearly_short ? Stability::unknown : Stability::unstable;
  const bool held_back = row.contains("round_trip.mean") &&
                         ratio_of(row, "throughput.offered", "throughput.demanded") < clearly_short;
  return held_back ? Stability::unstable : Stability::stable;
}

/// Multiplies a scenario's load. Its flows keep their proportions.
std::string at_load(Json json, double factor) {
  Json& traffic = json["traffic"];
  const auto scale = [factor](Json& flow) { flow["load"] = rounded_to(9, flow.value("load", 1.0) * factor); };
  if (traffic.contains("flows")) {
    std::for_each(traffic["flows"].begin(), traffic["flows"].end(), scale);
  } else {
    scale(traffic);
  }
  return json_line(json);
}

}  // namespace

std::string at_full_load(Json scenario, double load, double terminal_rate) {
  if (scenario["traffic"].contains("flows")) return at_load(std::move(scenario), terminal_rate / load);
  scenario["traffic"]["load"] = terminal_rate;
  return json_line(scenario);
}

Point Search::point_at(const std::string& scenario, double load) const {
  if (const auto probe = probes.find(load); probe != probes.end()) return probe->second;
  const bool beyond = saturation && load > *saturation + load_of(1);
  return {at_load(Json::parse(scenario), load), beyond ? 0 : latency_limit};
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

  const double lightest_share = std::max(share_of_ideal(*lightest), load_of(1));
  const int past_ideal = static_cast<int>(1 / lightest_share + kRounding) + 1;
  Stability above = stability_of(*lightest, search.latency_limit);  // of the lightest load that is not stable
  int stable = above == Stability::stable ? 1 : 0;
  int unstable = stable == 1 ? kFullLoad + 1 : 1;
  while (unstable - stable > 1) {
    const int ceiling = stable < past_ideal ? std::min(unstable, past_ideal) : unstable;
    const int load = (stable + ceiling + 1) / 2;
    const std::optional<Json> row = probe(load);
    if (!row) return search;
    const Stability found = stability_of(*row, search.latency_limit);
    (found == Stability::stable ? stable : unstable) = load;
    if (found != Stability::stable) above = found;
  }
  if (above != Stability::unknown) search.saturation = load_of(stable);
  return search;
}

}  // namespace flitwave
