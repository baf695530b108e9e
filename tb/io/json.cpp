#include "flitwave/tb/io/json.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace flitwave {
namespace {

void append(const Json& json, std::size_t indent, bool in_list, std::string& text) {
  const bool flat =
      std::none_of(json.begin(), json.end(), [](const Json& item) { return item.is_structured(); });
  if (!json.is_structured() || json.empty() || (flat && (in_list || json.is_array()))) {
    text += json_line(json);
    return;
  }
  text += json.is_array() ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    text.append(item == json.begin() ? "\n" : ",\n").append(indent + 2, ' ');
    if (json.is_object()) text.append(json_line(item.key())).append(": ");
    append(*item, indent + 2, json.is_array(), text);
  }
  text.append("\n").append(indent, ' ') += json.is_array() ? ']' : '}';
}

}  // namespace

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string json_word(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json_line(json);
}

std::string json_text(const Json& json) {
  std::string text;
  append(json, 0, false, text);
  return text += '\n';
}

}  // namespace flitwave
