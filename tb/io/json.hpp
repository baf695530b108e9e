#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace flitwave {

/// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Takes the next part of a text.
using WriteText = std::function<void(std::string_view)>;

/// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const Json& json);

/// A string as it is, without quotes, and anything else as `json_line` gives it.
std::string json_word(const Json& json);

/// A whole file: indented, but with each list of numbers and each row of a table on one line.
std::string json_text(const Json& json);

}  // namespace flitwave
