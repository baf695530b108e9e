#include "flitwave/tb/sweep/checker.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/io/status_line.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"
#include "flitwave/tb/sweep/load.hpp"
#include "flitwave/tb/sweep/store.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBatchesPerWorker = 16;  // a process for each check would cost more than most checks

/// A pipe gives its text only once, and opening a named one again would wait for ever.
void refuse_piped_inputs(const Node& root) {
  for (const auto& [section, key] : {std::pair{"traffic", "trace"}, {"topology", "file"}}) {
    const Entry* const parent = root.find(section);
    const Entry* const entry = parent == nullptr ? nullptr : parent->value->find(key);
    if (entry == nullptr || entry->value->text.empty()) continue;
    const Value name(entry->value, fmt::format("{}.{}", section, key));
    if (std::error_code error; fs::is_other(name.path(), error)) {
      name.fail(
          fmt::format("{} is a pipe or a device, which can be read only once, and a sweep reads it for "
                      "each point; save it to a file",
                      name.path().string()));
    }
  }
}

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

PointCheck with_seed(PointCheck check, std::int64_t seed) {
  Json scenario = Json::parse(check.scenario);
  scenario["run"]["seed"] = seed;
  check.scenario = json_line(scenario);
  return check;
}

}  // namespace

Settings settings_of(std::span<const Axis> axes, std::span<const std::string> values) {
  Settings settings;
  for (std::size_t at = 0; at < axes.size(); ++at)
    settings.push_back(fmt::format("{}={}", axes[at].key, values[at]));
  return settings;
}

PointChecker::PointChecker(const fs::path& path, const Settings& settings, bool steps,
                           const fs::path& sweep_folder)
    : cache_(sweep_folder) {
  const std::string text = read_scenario_text(path);
  document_ = assemble_document(text, path, settings);
  // Points have no expectations, which may be all that marks a step scenario.
  if (steps || own_model(text, path, settings) == Model::steps) model_ = Model::steps;
  const Settings place{fs::current_path(), path};  // which relative paths depend on
  identity_ = digest(fmt::format("{} {} {} {}", place, settings, steps, text));
}

Scenario PointChecker::read(Settings settings) const {
  settings.emplace_back("expect=none");
  Document document = with_settings(document_, settings);
  refuse_piped_inputs(*document.root);
  return read_scenario(std::move(document), model_);
}

std::vector<PointCheck> PointChecker::check_product(std::span<const Axis> axes, unsigned workers) {
  // Choices that differ only in their seed are a family. One check of the first usually serves them all.
  struct Member {
    Settings settings;
    std::optional<std::int64_t> seed;
    std::size_t family = 0;
  };
  std::vector<Member> members;
  std::vector<Settings> firsts;
  std::map<std::vector<std::string>, std::size_t> families;
  for (std::vector<std::string>& values : product_of(axes)) {
    Member& member = members.emplace_back(Member{settings_of(axes, values)});
    member.seed = take_seed(axes, values);
    member.family = families.emplace(values, families.size()).first->second;
    if (member.family == firsts.size()) firsts.push_back(member.settings);
  }
  const std::vector<PointCheck> first_checks = check_each(firsts, workers);

  std::vector<PointCheck> checks(members.size());
  std::vector<Settings> others;
  std::vector<std::size_t> others_places;
  for (std::size_t at = 0; at < members.size(); ++at) {
    const auto& [settings, seed, family] = members[at];
    if (settings == firsts[family]) {
      checks[at] = first_checks[family];
    } else if (seed && first_checks[family].holds_for_any_seed) {
      checks[at] = with_seed(first_checks[family], *seed);
    } else {
      others.push_back(settings);
      others_places.push_back(at);
    }
  }
  const std::vector<PointCheck> other_checks = check_each(others, workers);
  for (std::size_t at = 0; at < others.size(); ++at) checks[others_places[at]] = other_checks[at];
  return checks;
}

/// Recalls what it can, and checks the rest in parallel.
std::vector<PointCheck> PointChecker::check_each(const std::vector<Settings>& choices, unsigned workers) {
  std::vector<PointCheck> checks(choices.size());
  std::vector<std::size_t> unknown;
  for (std::size_t at = 0; at < choices.size(); ++at) {
    const std::optional<PointCheck> recalled = cache_.recall(cache_key(choices[at]));
    if (!recalled) unknown.push_back(at);
    checks[at] = recalled.value_or(PointCheck());
  }
  const std::size_t batches = std::min(unknown.size(), kBatchesPerWorker * workers);
  const auto run = [&](std::size_t batch) {
    Json found = Json::array();
    SharedLists lists;
    for (std::size_t at = batch; at < unknown.size(); at += batches)
      found.push_back(Json::array({unknown[at], check(choices[unknown[at]], lists)}));
    return json_line({{"checks", found}, {"lists", lists}});
  };
  std::size_t checked = 0;
  const auto take = [&](std::size_t /*batch*/, const JobResult& result) {
    if (result.end != JobResult::End::returned)
      throw InputError(fmt::format("cannot check the points: {}", result.text));
    const Json answer = Json::parse(result.text);
    cache_.lists().merge(answer["lists"].get<SharedLists>());
    for (const Json& found : answer["checks"]) {
      const std::size_t at = found[0];
      cache_.remember(cache_key(choices[at]), found[1].get_to(checks[at]));
      ++checked;
    }
  };
  StatusLine status;
  const auto show = [&] {
    if (status.due()) status.show(fmt::format("{} of {} checked", checked, unknown.size()));
  };
  run_in_processes({.count = batches, .run = run, .ended = take, .waiting = show}, workers);
  return checks;
}

PointCheck PointChecker::check(const Settings& settings, SharedLists& lists) const {
  try {
    const Scenario scenario = read(settings);
    PointCheck found{.scenario = abridged_scenario(scenario, lists),
                     .is_steps = scenario.model == Model::steps,
                     .holds_for_any_seed = !scenario.faults,  // random ones can cut the fabric, or need VCs
                     .warnings = scenario.warnings,
                     .steady_load = scenario.traffic.finite() ? 0 : load_per_sender(scenario)};
    for (const fs::path& file : std::span(scenario.files).subspan(1))
      found.files.push_back(path_as_text(fs::absolute(file)));
    return found;
  } catch (const InputError& error) {
    return {.error = error.what()};
  }
}

std::string PointChecker::cache_key(const Settings& settings) const {
  return digest(fmt::format("{} {}", identity_, settings));
}

}  // namespace flitwave
