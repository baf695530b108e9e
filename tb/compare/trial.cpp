#include "flitwave/tb/compare/trial.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "flitwave/tb/compare/paired.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"

namespace flitwave::compare {
namespace {

std::string fingerprint_of(const Json& run) { return run.value("fingerprint", ""); }

}  // namespace

std::size_t Side::count(std::string_view status) const {
  return std::ranges::count_if(runs, [&](const Json& run) { return run["status"] == status; });
}

std::optional<double> Side::mean(const std::string& key) const {
  std::vector<double> values;
  for (const Json& run : runs) {
    if (const std::optional<double> value = number_at(run, key)) values.push_back(*value);
  }
  return values.empty() ? std::nullopt : std::optional(exact_mean(values));
}

bool Trial::real_units() const {
  const Scale& a = sides[0].scale;
  const Scale& b = sides[1].scale;
  return a.real || b.real || a.clock_picoseconds != b.clock_picoseconds || a.line_gbps != b.line_gbps;
}

bool Trial::failed() const {
  return std::ranges::any_of(sides,
                             [](const Side& side) { return std::ranges::any_of(side.runs, has_failed); });
}

bool Trial::identical() const {
  return std::ranges::equal(sides[0].runs, sides[1].runs, {}, fingerprint_of, fingerprint_of);
}

bool Trial::deterministic() const {
  return std::ranges::all_of(sides, [](const Side& side) {
    return std::ranges::adjacent_find(side.runs, std::not_equal_to(), fingerprint_of) == side.runs.end();
  });
}

Trial run_trial(std::span<const DesignFile> designs, std::span<const Scenario> scenarios, std::size_t seeds,
                unsigned workers, const TaskProgress& progress) {
  // The sides take turns, so that a trial which is stopped early has whole pairs.
  const auto seed_of = [&](std::size_t index) -> std::uint64_t {
    return (scenarios.front().fabric.seed + index / 2) & std::numeric_limits<std::int64_t>::max();
  };
  const auto run = [&](std::size_t index) {
    return json_line(simulate_row(designs[index % 2].read({fmt::format("run.seed={}", seed_of(index))})));
  };
  std::vector<Json> rows(2 * seeds);
  std::size_t ended = 0;
  const auto keep = [&](std::size_t index, const JobResult& result) {
    if (stop_requested()) return;
    if (result.end == JobResult::End::refused)
      throw InputError(
          designs[index % 2].about(fmt::format("{} (with seed {})", result.text, seed_of(index))));
    rows[index] = row_from(result);
    ++ended;
  };
  run_in_processes({rows.size(), run, keep, [&] { progress(ended); }}, workers);

  Trial trial{.seeds_wanted = seeds};
  for (const std::size_t side : {0, 1}) trial.sides[side] = {designs[side].name, scenarios[side].scale};
  for (std::size_t index = 0; index < rows.size(); index += 2) {
    if (rows[index].is_null() || rows[index + 1].is_null()) continue;
    trial.seeds.push_back(seed_of(index));
    for (const std::size_t side : {0, 1}) trial.sides[side].runs.push_back(std::move(rows[index + side]));
  }
  return trial;
}

}  // namespace flitwave::compare
