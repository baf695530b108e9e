#include "flitwave/tb/sweep/checker.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/io/status_line.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBatchesPerWorker = 16;  // a process for each check would cost more than most checks

/// Takes the seed out of a choice's values. Gives nothing unless an axis sets a valid one.
std::optional<std::int64_t> take_seed(std::span<const Axis> axes, std::vector<std::string>& values) {
  const auto axis = std::ranges::find(axes, "run.seed", &Axis::key);
  if (axis == axes.end() || std::ranges::count(axes, "run", &Axis::key) > 0) return std::nullopt;
  std::string& value = values[axis - axes.begin()];
  const std::int64_t seed = parse_integer(value).value_or(-1);
  if (seed < 0) return std::nullopt;
  value.clear();
  return seed;
}

double load_per_sender(const Scenario& scenario) {
  std::set<TerminalId> senders;
  double flits = 0;
  for (const Flow& flow : scenario.traffic.flows) {
    flow.for_each_source(scenario.topology().terminals(), [&](TerminalId source) {
      if (flow.load > 0) senders.insert(source);
      flits += flow.load;
    });
  }
  return senders.empty() ? 0 : flits / static_cast<double>(senders.size());
}

PointCheck check_point(const DesignFile& design, const Settings& settings, SharedLists& lists) {
  try {
    const Scenario scenario = design.read(settings);
    PointCheck found{.scenario = abridged_scenario(scenario, lists),
                     .is_steps = scenario.model == Model::steps,
                     .holds_for_any_seed = !scenario.faults,  // random faults can cut the fabric
                     .warnings = scenario.warnings,
                     .steady_load = scenario.traffic.finite() ? 0 : load_per_sender(scenario),
                     .terminal_rate = scenario.fabric.rates.terminals};
    for (const fs::path& file : std::span(scenario.files).subspan(1))
      found.files.emplace(path_as_text(fs::absolute(file)), "");
    return found;
  } catch (const InputError& error) {
    return {.error = error.what()};
  }
}

std::string cache_key(const DesignFile& design, const Settings& settings) {
  return digest(fmt::format("{} {}", design.identity, settings));
}

}  // namespace

Settings settings_of(std::span<const Axis> axes, std::span<const std::string> values) {
  Settings settings;
  for (std::size_t at = 0; at < axes.size(); ++at)
    settings.push_back(fmt::format("{}={}", axes[at].key, values[at]));
  return settings;
}

std::vector<PointCheck> PointChecker::check_product(const DesignFile& design, std::span<const Axis> axes,
                                                    unsigned workers) {
  // Of the choices that differ only in their seed, the first is checked, and usually serves for the rest.
  std::vector<Settings> choices;
  std::vector<Settings> firsts;  // for each choice
  std::vector<std::optional<std::int64_t>> seeds;
  std::map<std::vector<std::string>, Settings> first_by_other_values;
  for (std::vector<std::string>& values : product_of(axes)) {
    choices.push_back(settings_of(axes, values));
    seeds.push_back(take_seed(axes, values));
    firsts.push_back(first_by_other_values.emplace(values, choices.back()).first->second);
  }
  Checks checks;
  add_missing_checks(design, firsts, checks, workers);
  for (std::size_t at = 0; at < choices.size(); ++at) {
    PointCheck reseeded = checks[firsts[at]];
    if (!seeds[at] || !reseeded.holds_for_any_seed) continue;
    Json scenario = Json::parse(reseeded.scenario);
    scenario["run"]["seed"] = *seeds[at];
    reseeded.scenario = json_line(scenario);
    checks.emplace(choices[at], std::move(reseeded));
  }
  add_missing_checks(design, choices, checks, workers);
  std::vector<PointCheck> in_order(choices.size());
  std::ranges::transform(choices, in_order.begin(), [&](const Settings& choice) { return checks[choice]; });
  return in_order;
}

/// Recalls what it can from the cache, and checks the rest in parallel.
void PointChecker::add_missing_checks(const DesignFile& design, const std::vector<Settings>& choices,
                                      Checks& checks, unsigned workers) {
  std::vector<Settings> unknown;
  for (const Settings& choice : choices) {
    if (checks.contains(choice)) continue;
    const std::optional<PointCheck> recalled = cache_.recall(cache_key(design, choice));
    if (!recalled) unknown.push_back(choice);
    checks[choice] = recalled.value_or(PointCheck());
  }
  const std::size_t batches = std::min(unknown.size(), kBatchesPerWorker * workers);
  const auto run = [&](std::size_t batch) {
    Json found = Json::array();
    SharedLists lists;
    for (std::size_t at = batch; at < unknown.size(); at += batches)
      found.push_back(Json::array({at, check_point(design, unknown[at], lists)}));
    return json_line({{"checks", found}, {"lists", lists}});
  };
  std::size_t checked = 0;
  const auto take = [&](std::size_t /*batch*/, const JobResult& result) {
    if (result.end != JobResult::End::returned)
      throw InputError(fmt::format("cannot check the points: {}", result.text));
    const Json answer = Json::parse(result.text);
    cache_.lists().merge(answer["lists"].get<SharedLists>());
    for (const Json& found : answer["checks"]) {
      const Settings& choice = unknown[found[0]];
      cache_.remember(cache_key(design, choice), found[1].get_to(checks[choice]));
      ++checked;
    }
  };
  StatusLine status;
  const auto show = [&] {
    if (status.due()) status.show(fmt::format("{} of {} checked", checked, unknown.size()));
  };
  run_in_processes({.count = batches, .run = run, .ended = take, .waiting = show}, workers);
}

}  // namespace flitwave
