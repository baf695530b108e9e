#include "flitwave/tb/io/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glib.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kLongestExcerpt = 60;

/// How many letters must be added, dropped, changed or swapped with a neighbour to turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(edits[0].begin(), edits[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    edits[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t changed = edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      edits[i][j] = std::min({changed, edits[i - 1][j] + 1, edits[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

/// Whether `part` is the start of `whole` ("topo"), or some of its words ("flits" of "packet_flits").
bool abbreviates(std::string_view part, std::string_view whole) {
  if (part.size() < 2) return false;
  if (whole.starts_with(part) && (part.size() > 2 || whole.size() <= 4)) return true;
  return part.size() > 2 && fmt::format("_{}_", whole).find(fmt::format("_{}_", part)) != std::string::npos;
}

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool between_digits =
        at > 0 && at + 1 < text.size() && g_ascii_isdigit(text[at - 1]) && g_ascii_isdigit(text[at + 1]);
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
  for (char& letter : canonical) letter = letter == '-' ? '_' : g_ascii_tolower(letter);
  boost::replace_first(canonical, "neighbor", "neighbour");
  return canonical;
}

std::optional<std::string_view> nearest(std::string_view typed, std::span<const std::string_view> choices) {
  constexpr std::size_t kLettersPerEdit = 3;
  constexpr std::size_t kEditsOfAnAbbreviation = 2;  // however many letters it leaves out
  const std::string name = canonical_name(typed.substr(0, kLongestExcerpt));
  std::optional<std::string_view> best;
  std::pair<std::size_t, std::size_t> best_rank;
  for (const std::string_view choice : choices) {
    const std::size_t edits = edit_distance(name, choice);
    const bool abbreviated = abbreviates(name, choice) || abbreviates(choice, name);
    if (!abbreviated && edits * kLettersPerEdit > std::max(name.size(), choice.size())) continue;
    const std::pair rank(abbreviated ? std::min(edits, kEditsOfAnAbbreviation) : edits, edits);
    if (best && rank >= best_rank) continue;
    best = choice;
    best_rank = rank;
  }
  return best;
}

std::string suggest(std::string_view typed, std::span<const std::string_view> choices) {
  if (choices.empty()) return "there is nothing to choose from here";
  if (const std::optional<std::string_view> meant = nearest(typed, choices))
    return fmt::format("did you mean '{}'? The choices are {}", *meant, fmt::join(choices, ", "));
  return fmt::format("the choices are {}", fmt::join(choices, ", "));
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

bool may_be_grouped_or_rounded(std::string_view number) {
  const std::size_t point = number.find('.');
  const std::size_t exponent = number.find_first_of("eE");
  if (point == std::string_view::npos || !parse_number(number)) return false;
  if (exponent != std::string_view::npos)
    return std::cmp_less(exponent - point - 1, parse_integer(number.substr(exponent + 1)).value_or(0));
  return number.size() - point - 1 == 3 && point <= 3 && !number.starts_with('0');
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [separator](char letter) { return letter == separator; });
  return parts;
}

std::string_view utf8_text(std::string_view name, std::string_view bytes) {
  if (const std::size_t zero = bytes.find('\0'); zero != std::string_view::npos) {
    throw InputError(fmt::format(
        "{}: byte {} is zero, so this is not UTF-8 text; if it is UTF-16, save it as UTF-8", name, zero));
  }
  return bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

bool is_utf8(std::string_view bytes) { return g_utf8_validate_len(bytes.data(), bytes.size(), nullptr) != 0; }

std::string printable(std::string_view bytes) {
  std::string text;
  for (const char letter : bytes)
    text += g_ascii_iscntrl(letter) ? fmt::format("\\x{:02x}", int{letter}) : std::string(1, letter);
  for (const char* not_in_xml : {"\uFFFE", "\uFFFF"}) boost::replace_all(text, not_in_xml, "\uFFFD");
  g_autofree const char* valid = g_utf8_make_valid(text.c_str(), -1);
  return valid;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMostBytesPerCharacter = 4;
  const std::string shown = printable(text.substr(0, kMostBytesPerCharacter * (kLongestExcerpt + 1)));
  if (std::cmp_less_equal(g_utf8_strlen(shown.c_str(), -1), kLongestExcerpt))
    return fmt::format("'{}'", shown);
  g_autofree const char* start = g_utf8_substring(shown.c_str(), 0, kLongestExcerpt);
  return fmt::format("'{}...'", start);
}

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string csv_field(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  return fmt::format("\"{}\"", fmt::join(split(text, '"'), "\"\""));
}

std::string shell_word(std::string_view text) {
  static constexpr std::string_view kPlainMarks = "_-+=.,/:@%";
  const auto plain = [](char letter) {
    return g_ascii_isalnum(letter) || kPlainMarks.find(letter) != kPlainMarks.npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

}  // namespace flitwave
