#include "flitwave/tb/sweep/point_inputs.hpp"

#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <glib.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/plugin/registry.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestListKept = 64;  // flows must stay, as a search scales their loads

std::string lists_file_name(const std::string& text) { return digest(text) + ".json"; }

/// A quoted YAML string. Unlike JSON's, it keeps bytes that are not UTF-8.
std::string quoted_bytes(const std::string& bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    const bool escaped = byte < ' ' || byte == '"' || byte == '\\';
    text += escaped ? fmt::format("\\x{:02x}", byte) : std::string(1, static_cast<char>(byte));
  }
  return text + '"';
}

Json read_lists(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  if (lists_file_name(text.str()) != file.filename())
    throw InputError(fmt::format("{} is gone or damaged; run the sweep again", file.string()));
  return Json::parse(text.str());
}

}  // namespace

const char* traffic_file_key(const Json& traffic) {
  return traffic.contains("trace") ? "trace" : traffic.contains("job") ? "job" : nullptr;
}

std::string abridged_scenario(const Scenario& scenario, SharedLists& lists) {
  Json json = scenario.resolved;
  if (const char* const key = traffic_file_key(json["traffic"]))
    json["traffic"][key] = path_as_text(fs::weakly_canonical(scenario.traffic_file));
  for (std::size_t at = 0; scenario.plugins && at < scenario.plugins->files.size(); ++at)
    json["plugins"][at] = path_as_text(fs::weakly_canonical(fs::absolute(scenario.plugins->files[at])));
  Json moved = Json::object();
  for (const auto& [name, section] : scenario.resolved.items()) {
    if (!section.is_object()) continue;
    for (const auto& [key, value] : section.items()) {
      if (!value.is_array() || value.size() <= kLongestListKept) continue;
      moved[name][key] = std::move(json[name][key]);
      json[name].erase(key);
    }
  }
  if (!moved.empty()) {
    std::string text = json_line(moved);
    const std::string name = lists_file_name(text);
    lists.emplace(name, std::move(text));
    json["extends"] = fmt::format("../{}/{}", kInputsFolder, name);  // as seen from points/
  }
  return json_line(json);
}

std::string whole_scenario(const std::string& abridged, const fs::path& sweep_folder) {
  Json json = Json::parse(abridged);
  if (const fs::path base = json.value("extends", ""); !base.empty()) {
    json.erase("extends");
    const Json lists = read_lists(sweep_folder / kInputsFolder / base.filename());
    for (const auto& [name, section] : lists.items()) json[name].update(section);
  }
  std::string text = json_line(json);
  std::vector<std::string> files = json.value("plugins", std::vector<std::string>());
  if (const char* const key = traffic_file_key(json["traffic"])) files.push_back(json["traffic"][key]);
  for (const std::string& file : files) {
    if (!file.starts_with("file://")) continue;
    const std::string url = json_line(file);
    text.replace(text.find(url), url.size(), quoted_bytes(path_from_text(file)));
  }
  return text;
}

std::string path_as_text(const fs::path& path) {
  if (is_utf8(path.string())) return path;
  g_autofree const char* url = g_filename_to_uri(path.c_str(), nullptr, nullptr);
  return url;
}

fs::path path_from_text(const std::string& text) {
  g_autofree const char* path = g_filename_from_uri(text.c_str(), nullptr, nullptr);
  return path == nullptr ? text : path;
}

}  // namespace flitwave
