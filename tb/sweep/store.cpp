#include "flitwave/tb/sweep/store.hpp"

#include <fstream>

#include <fmt/format.h>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

std::string point_file_name(const Point& point) {
  return digest(fmt::format("{} {} {}", build_identity(), point.latency_limit.value_or(-1), point.scenario)) +
         ".json";
}

}  // namespace

std::string build_identity() { return fmt::format("{}+{}", program_version(), program_checksum()); }

/// An NFS client forgets which names a folder lacked once it sees the folder change. An output that is never
/// committed changes it, and leaves nothing.
void PointStore::refresh() const { const OutputFile never_committed(folder_ / "refresh"); }

std::optional<Json> PointStore::find(const Point& point) const {
  const std::string name = point_file_name(point);
  std::error_code error;
  if (!std::filesystem::is_regular_file(folder_ / name, error)) return std::nullopt;
  Json stored = Json::parse(std::ifstream(folder_ / name), nullptr, false);
  if (!stored.is_object() || stored["format"] != kSweepFormat) return std::nullopt;
  const Json row = stored["row"];
  if (stored["checksum"] != digest(name + json_line(row))) return std::nullopt;
  return std::make_optional(row);
}

std::optional<Json> PointStore::find_reusable(const Point& point) const {
  const std::optional<Json> row = find(point);
  return row && row->at("status") != "crashed" && row->at("status") != "invalid" ? row : std::nullopt;
}

void PointStore::put(const Point& point, const Json& row) const {
  const std::string name = point_file_name(point);
  write_file(folder_ / name, json_text({{"format", kSweepFormat},
                                        {"build", build_identity()},
                                        {"scenario", Json::parse(point.scenario)},
                                        {"row", row},
                                        {"checksum", digest(name + json_line(row))}}));
}

}  // namespace flitwave
