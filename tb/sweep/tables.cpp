#include "flitwave/tb/sweep/tables.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/sweep/axis.hpp"
#include "flitwave/tb/sweep/point.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMostLinesShown = 60;
constexpr std::size_t kMostFailuresShown = 10;

std::string csv_cell(const Json& value) {
  return value.is_string() ? csv_field(value.get<std::string>()) : value.is_null() ? "" : json_line(value);
}

std::string shown(const Json& row, const std::string& key) {
  const Json value = row.value(key, Json());
  if (value.is_number_float()) {
    const char* const format = key.ends_with(".ci95")                                  ? "{:.2f}"
                               : key == "latency.mean" || key.starts_with("physical.") ? "{:.1f}"
                               : key.starts_with("cost.area")                          ? "{:.0f}"
                               : key == "throughput.accepted"                          ? "{:.3f}"
                                                                                       : "{}";
    return fmt::format(fmt::runtime(format), value.get<double>());
  }
  return value.is_null() ? "-" : json_word(value);
}

std::string load_in_gbps(const Json& row) {
  const Json line_rate = row.value("physical.line_rate_gbps", Json());
  if (!line_rate.is_number() || !row[kLoadKey].is_number()) return shown(row, kLoadKey);
  return fmt::format("{:.6g}Gbps", row[kLoadKey].get<double>() * line_rate.get<double>());
}

bool is_real(const Json& sweep) { return sweep.value("units", Json()) == "real"; }

bool any_has(const Json& rows, const std::string& key) {
  return std::ranges::any_of(rows, [&](const Json& row) { return row.contains(key) && !row[key].is_null(); });
}

/// The figures of all traffic, or of a flow. A finite workload has no interval.
void add_traffic_columns(const Json& rows, bool real, Cells& columns) {
  const std::string latency = real ? "physical.latency_ns" : "latency";
  columns.insert(columns.end(), {"status", real ? "physical.throughput_gbps.accepted" : "throughput.accepted",
                                 latency + ".mean"});
  if (any_has(rows, latency + ".ci95")) columns.push_back(latency + ".ci95");
  columns.push_back(latency + ".p99");
}

Cells summary_columns(const Json& sweep) {
  Cells columns = sweep["varied"];
  const bool real = is_real(sweep);
  if (sweep["saturation"]) {
    std::erase(columns, kLoadKey);
    if (real) columns.emplace_back("physical.saturation_gbps");
    columns.emplace_back("saturation");
    return columns;
  }
  if (sweep["points"].front().contains("steps")) {
    columns.insert(columns.end(), {"status", "steps", "max_link_load", "max_queue"});
    return columns;
  }
  add_traffic_columns(sweep["points"], real, columns);
  if (any_has(sweep["points"], "makespan")) columns.emplace_back(real ? "physical.makespan_ns" : "makespan");
  return columns;
}

/// Equal lines are shown once.
std::string table_text(const Cells& columns, const Json& rows, bool real) {
  std::vector<Cells> lines{columns};
  for (const Json& row : rows) {
    Cells line;
    for (const std::string& key : columns)
      line.push_back(key == kLoadKey && real ? load_in_gbps(row) : shown(row, key));
    if (std::ranges::find(lines, line) != lines.end()) continue;
    if (lines.size() > kMostLinesShown) return aligned(lines) + "...\n";
    lines.push_back(std::move(line));
  }
  return aligned(lines);
}

/// A row for each flow of the first points, in which the flow's figures stand in for those of all traffic.
Json flow_rows(const Json& points) {
  Json rows = Json::array();
  for (auto point = points.begin(); point != points.end() && rows.size() <= kMostLinesShown; ++point) {
    for (const std::string& flow : flows_of(*point)) {
      Json row = *point;
      row["flow"] = flow;
      const std::string prefix = flow_prefix(flow);
      for (const auto& [key, value] : point->items()) {
        if (key.starts_with(prefix)) row[key.substr(prefix.size())] = value;
      }
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

/// Empty if there are no flows, or if the summary has no line for each point.
std::string flows_text(const Json& sweep) {
  const Json rows = sweep["saturation"] ? Json() : flow_rows(sweep["points"]);
  if (rows.empty()) return "";
  Cells columns = sweep["varied"];
  columns.emplace_back("flow");
  add_traffic_columns(rows, is_real(sweep), columns);
  return '\n' + table_text(columns, rows, is_real(sweep));
}

std::string failures_text(const Json& rows) {
  std::map<std::string, std::size_t> counts;
  for (const Json& row : rows) {
    // Each unsettled point has a reason of its own, and those would crowd out the failures.
    if (row["status"] == "unsettled") {
      ++counts["unsettled: the figures are not to be trusted; results.csv gives the reasons"];
    } else if (row["status"] != "ok" && row["status"] != "saturated") {
      ++counts[fmt::format("{}: {}", shown(row, "status"), shown(row, "reason"))];
    }
  }
  Cells lines;
  for (const auto& [failure, count] : counts)
    lines.push_back(fmt::format("{} {}\n", counted(count, "point"), failure));
  if (lines.size() > kMostFailuresShown) {
    lines.resize(kMostFailuresShown);
    lines.emplace_back("... and other failures\n");
  }
  return fmt::format("{}{}", lines.empty() ? "" : "\n", fmt::join(lines, ""));
}

}  // namespace

std::string aligned(const std::vector<Cells>& lines) {
  std::vector<std::size_t> widths(lines.front().size());
  for (const Cells& line : lines) {
    for (std::size_t at = 0; at < line.size(); ++at) widths[at] = std::max(widths[at], line[at].size());
  }
  std::string text;
  for (const Cells& line : lines) {
    for (std::size_t at = 0; at + 1 < line.size(); ++at) text += fmt::format("{:{}}  ", line[at], widths[at]);
    text.append(line.back()) += '\n';
  }
  return text;
}

std::string rows_csv(const Json& rows) {
  Cells fields;
  for (const auto& item : rows.front().items()) fields.push_back(csv_field(item.key()));
  std::string text = fmt::format("{}\r\n", fmt::join(fields, ","));
  for (const Json& row : rows) {
    std::transform(row.begin(), row.end(), fields.begin(), csv_cell);
    text += fmt::format("{}\r\n", fmt::join(fields, ","));
  }
  return text;
}

std::string sweep_summary(const Json& sweep) {
  Cells columns = summary_columns(sweep);
  if (sweep["points"].front().contains("cost.period_ns"))
    columns.insert(columns.end(), {"cost.area_um2.total", "cost.period_ns"});
  return table_text(columns, sweep["points"], is_real(sweep)) + flows_text(sweep) +
         failures_text(sweep["points"]);
}

}  // namespace flitwave
