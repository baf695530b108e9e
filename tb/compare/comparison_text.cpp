#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "flitwave/tb/compare/comparison.hpp"
#include "flitwave/tb/compare/verdict.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/sweep/tables.hpp"

namespace flitwave::compare {
namespace {

constexpr std::size_t kMostKeysShown = 20;
constexpr std::size_t kLongestValueShown = 40;

std::string name_at(const Json& comparison, const char* side) { return comparison["designs"][side]["name"]; }

std::string setting_text(const Json& value) {
  if (value.is_null()) return "-";
  const std::string text = json_word(value);
  if (text.size() <= kLongestValueShown) return printable(text);
  return value.is_array() ? "a list of " + grouped(value.size())
                          : printable("..." + text.substr(text.size() - kLongestValueShown));
}

std::string keys_table(const Json& comparison) {
  const Json& differences = comparison["differences"];
  if (differences.empty()) return "The two scenarios are the same in every key.\n";
  std::vector<Cells> lines{{"Keys that differ", name_at(comparison, "a"), name_at(comparison, "b")}};
  for (const Json& each : differences) {
    if (lines.size() > kMostKeysShown)
      return aligned(lines) + fmt::format("... and {} more\n", differences.size() - kMostKeysShown);
    lines.push_back({each["key"].get<std::string>(), setting_text(each["a"]), setting_text(each["b"])});
  }
  return aligned(lines);
}

/// The change as a share of the first design's figure or, if that is 0, in the figure's own unit.
std::string change_text(const Json& metric) {
  if (metric["difference"].is_null()) return "-";
  const double base = metric["a"];
  const auto text = [&](double value) { return base == 0 ? figure_text(value) : percent_text(value / base); };
  const std::string change = (metric["difference"] > 0 ? "+" : "") + text(metric["difference"]);
  return metric["ci95"] == 0 ? change : fmt::format("{} +/- {}", change, text(metric["ci95"]));
}

std::string metrics_table(const Json& comparison) {
  const auto mean_text = [](const Json& mean) { return mean.is_null() ? "-" : figure_text(mean); };
  std::vector<Cells> lines{
      {"Figure", name_at(comparison, "a"), name_at(comparison, "b"), "Change", "Finding"}};
  for (const Json& metric : comparison["metrics"]) {
    if (metric["shown"] == false) continue;
    lines.push_back(
        {fmt::format("{} ({})", metric["title"].get<std::string>(), metric["unit"].get<std::string>()),
         mean_text(metric["a"]), mean_text(metric["b"]), change_text(metric),
         metric["finding"].get<std::string>()});
  }
  if (lines.size() == 1) return "";
  return fmt::format("\n{}Means over {}. With 95% confidence, every true change is within its interval.\n",
                     aligned(lines), counted(comparison["seeds"].size(), "seed"));
}

/// The first run of each design with each status other than `ok`.
std::string reasons_text(const Json& comparison) {
  std::string text;
  for (const Json& design : comparison["designs"]) {
    std::set<std::string> told{"ok"};
    for (const Json& run : design["runs"]) {
      if (!told.insert(run["status"].get<std::string>()).second) continue;
      text += fmt::format("{}, seed {}, {}: {}\n", design["name"].get<std::string>(), json_line(run["seed"]),
                          run["status"].get<std::string>(), run["reason"].get<std::string>());
    }
  }
  return text.empty() ? "" : '\n' + text;
}

}  // namespace

std::string comparison_text(const Json& comparison) {
  std::string text = comparison["verdict"]["headline"].get<std::string>() + '\n';
  for (const Json& note : comparison["verdict"]["notes"]) text += note.get<std::string>() + '\n';
  return fmt::format("{}{}\n{}{}", text, metrics_table(comparison), keys_table(comparison),
                     reasons_text(comparison));
}

}  // namespace flitwave::compare
