#include "flitwave/tb/sweep/plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "flitwave/tb/sweep/point_inputs.hpp"
#include "flitwave/tb/sweep/search.hpp"

namespace flitwave {
namespace {

Json label_of(const std::string& value) {
  if (const std::optional<std::int64_t> integer = parse_integer(value)) return *integer;
  if (const std::optional<double> number = parse_number(value)) return *number;
  return value;
}

/// The section `steps` needs another name, because a result is called that too.
std::string column_of(const Axis& axis) { return axis.key == "steps" ? "scenario.steps" : axis.key; }

/// The scenario's reader blames every setting on `--set`. This corrects that for the varied keys.
std::string blaming_vary(std::string error, std::span<const Axis> axes) {
  constexpr std::string_view kSet = "--set";
  for (const Axis& axis : axes) {
    if (error.starts_with(fmt::format("{} {}:", kSet, axis.key))) error.replace(0, kSet.size(), "--vary");
  }
  return error;
}

/// Gives every row the keys of all, in the order in which they first appear.
Json with_common_keys(Json rows) {
  Json blank = Json::object();
  for (const Json& row : rows) {
    for (const auto& item : row.items()) blank[item.key()] = nullptr;
  }
  for (Json& row : rows) {
    Json whole = blank;
    whole.update(row);
    row = std::move(whole);
  }
  return rows;
}

}  // namespace

SweepPlan::SweepPlan(PointChecker& checker, std::span<const DesignFile> designs, std::vector<Axis> axes,
                     bool saturation, unsigned workers)
    : axes_(std::move(axes)), saturation_(saturation), several_designs_(designs.size() > 1) {
  for (const DesignFile& design : designs) {
    if (std::ranges::count(designs, design.name, &DesignFile::name) > 1)
      throw InputError(fmt::format("{} is given twice", design.path()));
    add_design(checker, design, workers);
  }
}

void SweepPlan::add_design(PointChecker& checker, const DesignFile& design, unsigned workers) {
  const std::vector<std::vector<std::string>> product = product_of(axes_);
  const std::vector<PointCheck> checks = checker.check_product(design, axes_, workers);
  for (std::size_t at = 0; at < product.size(); ++at)
    choices_.push_back(choose(design, product[at], checks[at]));
  const std::span<const Row> own = std::span(choices_).last(product.size());
  const auto first_valid = std::ranges::find_if(own, [](const Row& row) { return row.point.has_value(); });
  if (first_valid == own.end())
    throw InputError(several_designs_ ? design.about(own.front().error) : own.front().error);
  try {
    bases_.push_back(design.read({}));
  } catch (const InputError&) {
    bases_.push_back(design.read(settings_of(axes_, product[first_valid - own.begin()])));
  }
}

SweepPlan::Row SweepPlan::choose(const DesignFile& design, const std::vector<std::string>& values,
                                 const PointCheck& check) {
  Row choice{.labels = Json::object(), .error = blaming_vary(check.error, axes_)};
  if (several_designs_) choice.labels[kDesignKey] = design.name;
  for (std::size_t at = 0; at < axes_.size(); ++at)
    choice.labels[column_of(axes_[at])] = label_of(values[at]);
  choice.labels.emplace(kLoadKey, nullptr);
  if (check.scenario.empty()) return choice;

  const Json scenario = Json::parse(check.scenario);
  real_units_ |= scenario.at("units") == "real";
  const Json& traffic = scenario.at("traffic");
  const Json offered = traffic.value("load", Json());
  if (saturation_ && check.is_steps) {
    choice.error = "--saturation varies traffic.load, which the step model does not have";
  } else if (saturation_ && offered.is_null() && check.steady_load == 0) {
    choice.error = "--saturation varies the load, so it needs steady traffic";
  } else {
    choice.labels[kLoadKey] = offered;
    // A size such as 4KiB becomes a number, so that a plot can place it on an axis.
    if (choice.labels.contains("traffic.message_bytes") && traffic.contains("message_bytes"))
      choice.labels["traffic.message_bytes"] = traffic["message_bytes"];
    // Scaling to full load makes choices that differ only in their load share one search.
    choice.point = {saturation_ ? at_full_load(scenario, check.steady_load, check.terminal_rate)
                                : check.scenario};
    choice.terminal_rate = check.terminal_rate;
    scenarios_.push_back(check.scenario);
    choice.reads_file = traffic_file_key(traffic) != nullptr || scenario.contains("plugins");
    for (const std::string& warning : check.warnings)
      warnings_.insert(several_designs_ ? design.about(warning) : warning);
  }
  return choice;
}

std::vector<std::string> SweepPlan::varied_keys() const {
  std::vector<std::string> keys(axes_.size());
  std::ranges::transform(axes_, keys.begin(), column_of);
  if (several_designs_) keys.insert(keys.begin(), kDesignKey);
  return keys;
}

std::vector<Task> SweepPlan::searches() const {
  std::vector<Task> tasks;
  for (const Row& choice : choices_) {
    if (saturation_ && choice.point) tasks.push_back({*choice.point, true});
  }
  return tasks;
}

std::vector<SweepPlan::Row> SweepPlan::layout(const PointStore& store) const {
  if (!saturation_) return choices_;
  const bool loads_given = std::ranges::count(axes_, kLoadKey, &Axis::key) > 0;
  std::vector<Row> rows;
  for (const Row& choice : choices_) {
    if (!choice.point) {
      rows.push_back(choice);
      continue;
    }
    const std::string& scenario = choice.point->scenario;
    const double rate = choice.terminal_rate;
    const Search search = find_saturation(scenario, [&](const Point& each) { return store.find(each); });
    for (const double load :
         loads_given ? std::vector{choice.labels[kLoadKey].get<double>() / rate} : search.curve_loads()) {
      rows.push_back({.labels = choice.labels,
                      .point = search.point_at(scenario, load),
                      .reads_file = choice.reads_file,
                      .saturation = search.saturation
                                        ? std::optional(scaled(*search.saturation, rate).get<double>())
                                        : std::nullopt});
      if (!loads_given) rows.back().labels[kLoadKey] = scaled(load, rate);
    }
  }
  return rows;
}

std::vector<Task> SweepPlan::points(const PointStore& store) const {
  std::vector<Task> tasks;
  for (const Row& row : layout(store)) {
    if (row.point && (!saturation_ || row.saturation)) tasks.push_back({*row.point});
  }
  return tasks;
}

Json SweepPlan::rows(const PointStore& store, const Json& missing,
                     const std::map<std::string, Json>& costs) const {
  Json rows = Json::array();
  for (const Row& planned : layout(store)) {
    Json row = planned.labels;
    if (saturation_) row["saturation"] = or_null(planned.saturation);
    row.update(planned.point ? store.find(*planned.point).value_or(missing)
                             : failed_row("invalid", planned.error));
    if (saturation_ && real_units_ && row.contains("physical.line_rate_gbps"))
      row["physical.saturation_gbps"] = scaled(row["saturation"], row["physical.line_rate_gbps"]);
    if (planned.point && costs.contains(planned.point->scenario))
      row.update(costs.at(planned.point->scenario));
    rows.push_back(std::move(row));
  }
  return with_common_keys(std::move(rows));
}

std::optional<std::string> SweepPlan::late_refusal(const PointStore& store) const {
  for (const Row& planned : layout(store)) {
    const std::optional<Json> row = planned.reads_file ? store.find(*planned.point) : std::nullopt;
    if (row && row->at("status") == "invalid") return row->at("reason").get<std::string>();
  }
  return std::nullopt;
}

}  // namespace flitwave
