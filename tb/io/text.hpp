// Names and numbers as people type and read them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace flitwave {

/// Lower case, `_` for `-`, and `neighbour` for `neighbor`.
std::string canonical_name(std::string_view name);

/// The choice that `typed` misspells, shortens or lengthens, if there is one.
std::optional<std::string_view> nearest(std::string_view typed, std::span<const std::string_view> choices);

/// Such as "did you mean 'topology'? The choices are format, clock, topology", or the choices alone.
std::string suggest(std::string_view typed, std::span<const std::string_view> choices);

/// Decimal, with `_` allowed between digits. `1e4` and `4.0` are whole numbers too.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Finite numbers only.
std::optional<double> parse_number(std::string_view text);

/// Whether a spreadsheet may have changed this number: 1.000 may be a thousand, and 1.23457E+11 has
/// lost its last digits.
bool may_be_grouped_or_rounded(std::string_view number);

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The bytes without a byte-order mark. Throws InputError, which calls them `name`, for UTF-16 or binary
/// data. Other bytes that are not UTF-8 pass, so that a title or a comment in Latin-1 does no harm.
std::string_view utf8_text(std::string_view name, std::string_view bytes);

bool is_utf8(std::string_view bytes);

/// One line that both a terminal and XML accept: control characters become \x01, and bad UTF-8 U+FFFD.
std::string printable(std::string_view bytes);

/// `printable`, shortened and in quotes.
std::string excerpt(std::string_view text);

/// Such as "1,234,567".
std::string grouped(std::uint64_t number);

/// Such as "1 router" or "2,048 routers".
std::string counted(std::uint64_t number, std::string_view noun);

/// One field of a CSV row, which a spreadsheet takes for text and never for a formula.
std::string csv_field(std::string text);

/// One word of a POSIX shell command.
std::string shell_word(std::string_view text);

}  // namespace flitwave
