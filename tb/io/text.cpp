#include "flitwave/tb/io/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

namespace flitwave {
namespace {

constexpr std::size_t kLongestExcerpt = 60;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == b[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool between_digits =
        at > 0 && at + 1 < text.size() && is_digit(text[at - 1]) && is_digit(text[at + 1]);
    if (text[at] != '_' || !between_digits) plain += text[at];
  }
  Number number{};
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc() || end != plain.data() + plain.size()) return std::nullopt;
  return number;
}

}  // namespace

std::string canonical_name(std::string_view name) {
  std::string canonical(name);
  for (char& letter : canonical) {
    letter = letter == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  constexpr std::string_view kAmerican = "neighbor";
  if (const std::size_t at = canonical.find(kAmerican); at != std::string::npos) {
    canonical.insert(at + kAmerican.size() - 1, 1, 'u');
  }
  return canonical;
}

std::string_view nearest(std::string_view typed, std::span<const std::string_view> choices) {
  const std::string name = canonical_name(typed.substr(0, kLongestExcerpt));
  const auto unlikeness = [&](std::string_view choice) {
    const bool contained =
        name.size() > 1 && (choice.find(name) != std::string::npos || name.find(choice) != std::string::npos);
    const std::size_t distance = edit_distance(name, choice);
    return std::pair(contained ? std::min<std::size_t>(distance, 2) : distance, distance);
  };
  return std::ranges::min(choices, {}, unlikeness);
}

std::string suggest(std::string_view typed, std::span<const std::string_view> choices) {
  if (choices.empty()) return "there is nothing to choose from here";
  if (typed.empty()) return fmt::format("the choices are {}", fmt::join(choices, ", "));
  return fmt::format("did you mean '{}'? The choices are {}", nearest(typed, choices),
                     fmt::join(choices, ", "));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto integer = parse_whole_text<std::int64_t>(text)) return integer;
  const std::optional<double> number = parse_number(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::optional<double> parse_number(std::string_view text) {
  const auto number = parse_whole_text<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string excerpt(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool continues_a_character = (code & 0xc0U) == 0x80U;
    if (shown.size() >= kLongestExcerpt + (continues_a_character ? 3 : 0))
      return fmt::format("'{}...'", shown);
    shown += std::iscntrl(code) != 0 ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return fmt::format("'{}'", shown);
}

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string shell_word(std::string_view text) {
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-+=.,/:@%").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

}  // namespace flitwave
