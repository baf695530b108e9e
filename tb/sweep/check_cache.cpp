#include "flitwave/tb/sweep/check_cache.hpp"

#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

/// The file's second line is JSON, and its first is a hash of that and of the program.
fs::path cache_file(const fs::path& sweep_folder) { return sweep_folder / kInputsFolder / "checks"; }

/// Uses the time of the last change of status, because renaming another file over this one sets that too.
bool changed_since(const fs::path& file, std::chrono::system_clock::time_point start) {
  struct stat status {};
  return stat(file.c_str(), &status) != 0 ||
         std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec) >=
             start.time_since_epoch();
}

}  // namespace

void to_json(Json& json, const PointCheck& check) {
  json = Json::array({check.scenario, check.error, check.is_steps, check.holds_for_any_seed, check.warnings,
                      check.steady_load, check.terminal_rate, check.files});
}

void from_json(const Json& json, PointCheck& check) {
  check = {json[0], json[1], json[2], json[3], json[4], json[5], json[6], json[7]};
}

CheckCache::CheckCache(fs::path sweep_folder) : folder_(std::move(sweep_folder)) {
  std::error_code error;
  if (!fs::is_regular_file(cache_file(folder_), error)) return;
  std::ifstream file(cache_file(folder_));
  std::string checksum;
  std::string text;
  std::getline(std::getline(file, checksum), text);
  if (checksum != digest(program_checksum() + text)) return;
  const Json cache = Json::parse(text);
  for (const Json& entry : cache["checks"]) earlier_checks_.emplace(entry[0], entry[1]);
  cache["lists"].get_to(earlier_lists_);
}

std::optional<PointCheck> CheckCache::recall(const std::string& key) {
  const auto found = earlier_checks_.find(key);
  if (found == earlier_checks_.end()) return std::nullopt;
  const PointCheck& check = found->second;
  for (const auto& [file, stamp] : check.files) {
    if (stamp_of(file) != stamp) return std::nullopt;
  }
  const fs::path base = Json::parse(check.scenario).value("extends", "");
  lists_.insert(earlier_lists_.extract(base.filename()));
  return checks_[key] = check;
}

void CheckCache::remember(const std::string& key, PointCheck check) {
  // A refusal is not kept, since its cause may pass, as with a missing file or a lack of memory.
  if (check.scenario.empty()) return;
  for (auto& [file, stamp] : check.files) {
    stamp = stamp_of(file);
    // If the file has changed since the start, the check and the stamp may have read different contents.
    if (stamp.empty() || changed_since(path_from_text(file), start_)) return;
  }
  checks_[key] = std::move(check);
}

void CheckCache::save() const {
  for (const auto& [name, text] : lists_) write_file(folder_ / kInputsFolder / name, text);
  Json checks = Json::array();  // an ordered object would take quadratic time to fill
  for (const auto& [key, check] : checks_) checks.push_back(Json::array({key, check}));
  const std::string text = json_line({{"checks", checks}, {"lists", lists_}});
  try {
    write_file(cache_file(folder_), fmt::format("{}\n{}\n", digest(program_checksum() + text), text));
  } catch (const InputError& error) {
    warn_user(fmt::format("a rerun will check every point again: {}", error.what()));
  }
}

/// A hash of the file's real path and contents, or nothing if it cannot be read again.
const std::string& CheckCache::stamp_of(const std::string& file) {
  const auto [stamp, is_new] = stamps_.try_emplace(file);
  const std::string checksum = is_new ? file_checksum(path_from_text(file)) : "";
  if (!checksum.empty()) stamp->second = digest(real_path(path_from_text(file)).string() + checksum);
  return stamp->second;
}

}  // namespace flitwave
