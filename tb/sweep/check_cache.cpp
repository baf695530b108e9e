#include "flitwave/tb/sweep/check_cache.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <fmt/format.h>
#include <isa-l/crc64.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/sweep/store.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

/// Its first line is the checksum of its second, which is JSON.
fs::path cache_file(const fs::path& sweep_folder) { return sweep_folder / kInputsFolder / "checks"; }

}  // namespace

std::string file_stamp(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return "";
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65'536> block;
  std::uint64_t crc = 0;
  while (file.read(block.data(), block.size()).gcount() > 0)
    crc = crc64_ecma_refl(crc, reinterpret_cast<const unsigned char*>(block.data()), file.gcount());
  return file.eof() ? fmt::format("{} {:x}", path_as_text(real_path(path)), crc) : "";
}

void to_json(Json& json, const PointCheck& check) {
  json = Json::array({check.scenario, check.error, check.is_steps, check.holds_for_any_seed, check.warnings,
                      check.files, check.steady_load});
}

void from_json(const Json& json, PointCheck& check) {
  check = {json[0], json[1], json[2], json[3], json[4], json[5], json[6]};
}

CheckCache::CheckCache(fs::path sweep_folder) : folder_(std::move(sweep_folder)) {
  std::error_code error;
  if (!fs::is_regular_file(cache_file(folder_), error)) return;
  std::ifstream file(cache_file(folder_));
  std::string checksum;
  std::string text;
  std::getline(std::getline(file, checksum), text);
  if (checksum != digest(build_identity() + text)) return;
  const Json cache = Json::parse(text);
  for (const Json& entry : cache["checks"]) earlier_checks_.emplace(entry[0], entry[1]);
  cache["stamps"].get_to(earlier_stamps_);
  cache["lists"].get_to(earlier_lists_);
}

std::optional<PointCheck> CheckCache::recall(const std::string& key) {
  const auto found = earlier_checks_.find(key);
  if (found == earlier_checks_.end()) return std::nullopt;
  const PointCheck& check = found->second;
  for (const std::string& file : check.files) {
    if (stamp_of(file) != earlier_stamps_[file]) return std::nullopt;
  }
  const fs::path base = Json::parse(check.scenario).value("extends", "");
  lists_.insert(earlier_lists_.extract(base.filename()));
  return checks_[key] = check;
}

void CheckCache::remember(const std::string& key, const PointCheck& check) {
  // A file that has changed since the start may have given the check one text and the stamp another.
  const auto is_steady = [&](const std::string& file) {
    return !stamp_of(file).empty() && !changed_since_start(file);
  };
  // A refusal is not kept, since its cause may pass, as with a missing file or a lack of memory.
  if (!check.scenario.empty() && std::ranges::all_of(check.files, is_steady)) checks_[key] = check;
}

void CheckCache::save() const {
  write_shared_lists(lists_, folder_);
  Json checks = Json::array();  // not an object, whose keys Json searches one by one
  for (const auto& [key, check] : checks_) checks.push_back(Json::array({key, check}));
  const std::string text = json_line({{"checks", checks}, {"stamps", stamps_}, {"lists", lists_}});
  try {
    write_file(cache_file(folder_), fmt::format("{}\n{}\n", digest(build_identity() + text), text));
  } catch (const InputError& error) {
    warn_user(fmt::format("a rerun will check every point again: {}", error.what()));
  }
}

const std::string& CheckCache::stamp_of(const std::string& file) {
  const auto [stamp, is_new] = stamps_.try_emplace(file);
  if (is_new) stamp->second = file_stamp(path_from_text(file));
  return stamp->second;
}

/// Goes by the time of the last change of status, which, unlike that of the contents, a move also sets.
bool CheckCache::changed_since_start(const std::string& file) const {
  struct stat status {};
  return stat(path_from_text(file).c_str(), &status) != 0 ||
         std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec) >=
             start_.time_since_epoch();
}

}  // namespace flitwave
