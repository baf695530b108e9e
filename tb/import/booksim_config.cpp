#include "flitwave/tb/import/booksim_config.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <glib.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

bool is_blank(char letter) { return std::string_view(" \t\r\n").find(letter) != std::string_view::npos; }

/// Space may stand around the punctuation of a list, and nowhere else in a value.
bool has_gap_between_words(const std::string& value) {
  constexpr const char* kGap = R"([^ \t\r\n{}(),][ \t\r\n]++[^{}(),])";
  return g_regex_match_simple(kGap, value.c_str(), G_REGEX_RAW, GRegexMatchFlags{}) != 0;
}

/// Refuses syntax from other languages by name, since the general error would blame a missing ';'.
void refuse_foreign_text(std::string_view rest, const Place& place) {
  for (const std::string_view mark : {"#", "%", "/*"}) {
    if (rest.starts_with(mark))
      place.fail(fmt::format("'{}' does not start a comment in a BookSim configuration; use '//'", mark));
  }
  if (rest.starts_with('"')) place.fail("BookSim's values have no quotes");
  if (rest.starts_with("\u00a0")) place.fail("replace this non-breaking space with a plain one");
}

}  // namespace

BookSimConfig::BookSimConfig(std::string_view text, const std::string& file_name,
                             std::vector<std::string>& notes)
    : file_name_(file_name), notes_(notes) {
  text = utf8_text(file_name, text);
  Place place{std::make_shared<Source>(Source{file_name}), 1, 0};
  Place start = place;
  std::string statement;
  bool in_comment = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    place.line += letter == '\n' ? 1 : 0;
    place.column = letter == '\n' ? 0 : place.column + 1;
    in_comment = letter != '\n' && letter != '\r' && (in_comment || text.substr(at).starts_with("//"));
    if (in_comment || (statement.empty() && (is_blank(letter) || letter == ';'))) continue;
    refuse_foreign_text(text.substr(at), place);
    if (statement.empty()) start = place;
    if (letter == ';') {
      add(std::exchange(statement, {}), start);
    } else {
      statement += letter;
    }
  }
  if (!statement.empty())
    start.fail(fmt::format("expected 'name = value;', found {} with no ';'", excerpt(trim(statement))));
  if (given_.empty())
    throw InputError(
        fmt::format("{}: expected BookSim settings such as 'topology = mesh;', found none", file_name));
}

void BookSimConfig::add(std::string_view statement, const Place& place) {
  const std::size_t equals = statement.find('=');
  std::string value(equals == std::string_view::npos ? "" : trim(statement.substr(equals + 1)));
  if (value.empty() || value.find('=') != std::string::npos || has_gap_between_words(value)) {
    place.fail(
        fmt::format("expected 'name = value;', found {}; is a ';' missing?", excerpt(trim(statement))));
  }
  std::erase_if(value, is_blank);
  const std::string_view typed = trim(statement.substr(0, equals));
  const std::string name = canonical_name(typed);
  if (!booksim_defaults().contains(name)) {
    std::vector<std::string_view> names;
    for (const auto& [known, usual] : booksim_defaults()) names.push_back(known);
    const std::optional<std::string_view> meant = nearest(name, names);
    place.fail(fmt::format("BookSim has no setting {}{}", excerpt(typed),
                           meant ? fmt::format("; did you mean '{}'?", *meant) : ""));
  }
  // BookSim stores a setting's number apart from its list or `time`, and looks at the number last.
  const auto earlier = given_.find(name);
  if (earlier != given_.end() && !parse_number(earlier->second.value) && parse_number(value)) {
    if (!booksim_defaults().at(name).empty())
      note(name, fmt::format("BookSim keeps this in spite of the {} on line {}", value, place.line));
    return;
  }
  given_[name] = {value, place};
}

std::vector<std::string> BookSimConfig::items(std::string_view name) const {
  const auto given = given_.find(name);
  return booksim_items(given == given_.end() ? booksim_defaults().at(std::string(name))
                                             : given->second.value);
}

BookSimConfig BookSimConfig::of_class(std::size_t index) const {
  BookSimConfig copy = *this;
  copy.class_ = index;
  return copy;
}

std::string BookSimConfig::word(std::string_view name) const {
  const std::vector<std::string> all = items(name);
  return all[std::min(class_, all.size() - 1)];
}

std::string BookSimConfig::keyword(std::string_view name) const { return canonical_name(word(name)); }

std::int64_t BookSimConfig::integer(std::string_view name, std::int64_t least, std::int64_t most) const {
  const std::optional<std::int64_t> value = parse_integer(word(name));
  if (!value || *value < least || *value > most)
    refuse(name, fmt::format("expected a whole number from {} to {}", least, most));
  return *value;
}

double BookSimConfig::number(std::string_view name) const {
  const std::optional<double> value = parse_number(word(name));
  if (!value) refuse(name, "expected a number");
  return *value;
}

bool BookSimConfig::flag(std::string_view name) const { return integer(name, 0, 1) == 1; }

BookSimCall BookSimConfig::call(std::string_view name) const {
  const std::string value = word(name);
  const std::size_t open = value.find('(');
  BookSimCall parts{canonical_name(value.substr(0, open))};
  if (open == std::string::npos) return parts;
  if (!value.ends_with(')')) refuse(name, "expected a ')' at the end");
  const std::string inside = value.substr(open + 1, value.size() - open - 2);
  const std::string first = booksim_items('{' + inside + '}').front();
  if (first != inside)
    note(name, fmt::format("BookSim reads no further than {}; several arguments go in one pair of braces",
                           excerpt(first)));
  if (!inside.empty()) parts.arguments = booksim_items(first);
  return parts;
}

void BookSimConfig::require_defaults(const std::vector<std::string_view>& names) const {
  for (const std::string_view name : names) {
    const std::string_view usual = booksim_defaults().at(std::string(name));
    if (word(name) == usual || (parse_number(usual) && parse_number(usual) == parse_number(word(name))))
      continue;
    refuse(name, fmt::format("only {} = {} can be imported", name, usual));
  }
}

void BookSimConfig::refuse(std::string_view name, std::string_view cause) const {
  const auto given = given_.find(name);
  if (given != given_.end())
    given->second.place.fail(fmt::format("{} = {}: {}", name, excerpt(given->second.value), cause));
  throw InputError(fmt::format("{}: {} = {}, by BookSim's default: {}", file_name_, name, word(name), cause));
}

void BookSimConfig::note(std::string_view name, std::string_view remark) const {
  const auto given = given_.find(name);
  std::string text = fmt::format("{} = {}: {}", name,
                                 excerpt(given == given_.end() ? word(name) : given->second.value), remark);
  if (std::ranges::count(notes_, text) == 0) notes_.push_back(std::move(text));
}

std::vector<std::string> booksim_items(std::string_view value) {
  if (!value.starts_with('{') || !value.ends_with('}')) return {std::string(value)};
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char letter : value.substr(1, value.size() - 2)) {
    depth += letter == '{' || letter == '(' ? 1 : letter == '}' || letter == ')' ? -1 : 0;
    if (letter == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  return items;
}

}  // namespace flitwave
