// Reads scenarios that may be refused, and checks the place and the cause that are given.
#pragma once

#include <algorithm>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "support/simulate.hpp"

namespace flitwave {

inline Json resolved(const std::string& text, const Settings& settings = {}) {
  return parse_scenario(text, "s.yaml", settings).resolved;
}

/// The message of the InputError that `read` throws, or "accepted".
std::string input_error_of(const auto& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string refusal(const std::string& text, const Settings& settings = {},
                           const std::filesystem::path& path = "s.yaml") {
  return input_error_of([&] { parse_scenario(text, path, settings); });
}

/// A scenario with `^` before the place that must be blamed, and words of the message.
using BadScenario = std::pair<std::string, std::string>;

inline void expect_refused(const std::string& preamble, const std::vector<BadScenario>& cases) {
  for (const auto& [marked, words] : cases) {
    std::string text = preamble + marked;
    const std::size_t at = text.find('^');
    const std::string before = "\n" + text.substr(0, at);
    const std::string place =
        fmt::format("s.yaml:{}:{}: ", std::ranges::count(before, '\n'), before.size() - before.rfind('\n'));
    EXPECT_THAT(refusal(text.erase(at, 1)),
                testing::AllOf(testing::StartsWith(place), testing::HasSubstr(words)))
        << marked;
  }
}

}  // namespace flitwave
