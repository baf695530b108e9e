#include "flitwave/tb/job/goal_scanner.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>
#include <glib.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

bool is_in_goal_word(int letter) { return letter == '_' || (letter > 0 && g_ascii_isalnum(letter)); }

/// A point or a comma stays in a number, so that an error can quote all of it.
bool is_in_goal_number(int letter) {
  return (letter >= '0' && letter <= '9') || letter == '.' || letter == ',';
}

bool continues_character(int byte) { return byte >= 0x80; }

}  // namespace

bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, {}, [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
  });
}

GoalScanner::GoalScanner(ByteReader& bytes) : bytes_(bytes) {
  const std::string_view start = bytes.ahead();
  for (auto mark = start.size() - utf8_text(bytes.name(), start).size(); mark > 0; --mark) bytes.take();
  next();
}

void GoalScanner::next() {
  int letter = ' ';
  while (letter == ' ' || letter == '\t' || (letter == '/' && skip_comment())) {
    line_ = next_line_;
    letter = take();
  }
  text_.assign(1, static_cast<char>(letter));
  if (letter == ByteReader::kEnd || letter == '\n') {
    token_ = letter == '\n' ? Token::end_of_line : Token::end_of_file;
  } else if (letter == '-' || (letter >= '0' && letter <= '9')) {
    token_ = Token::number;
    take_while(is_in_goal_number);
  } else if (is_in_goal_word(letter)) {
    token_ = Token::word;
    take_while(is_in_goal_word);
  } else {
    token_ = Token::sign;
    take_while(continues_character);
  }
}

bool GoalScanner::accept(std::string_view keyword) {
  if (!is_keyword(text_, keyword)) return false;
  next();
  return true;
}

/// Gives any end of a line as one line feed.
int GoalScanner::take() {
  const int letter = bytes_.take();
  if (letter != '\r' && letter != '\n') return letter;
  if (letter == '\r' && bytes_.peek() == '\n') bytes_.take();
  if (++next_line_ == std::numeric_limits<std::uint32_t>::max()) fail("the file has too many lines");
  return '\n';
}

/// Called after a slash. Returns false if that opens no comment.
bool GoalScanner::skip_comment() {
  if (bytes_.peek() == '/') {
    while (bytes_.peek() != '\n' && bytes_.peek() != '\r' && bytes_.take() != ByteReader::kEnd) continue;
    return true;
  }
  if (bytes_.peek() != '*') return false;
  take();
  for (int letter = take(); letter != '*' || bytes_.peek() != '/'; letter = take()) {
    if (letter == ByteReader::kEnd) fail("this comment has no closing */");
  }
  take();
  return true;
}

void GoalScanner::take_while(bool (*belongs)(int letter)) {
  constexpr std::size_t kLongestWord = 256;
  while (belongs(bytes_.peek())) {
    text_ += static_cast<char>(bytes_.take());
    if (text_.size() > kLongestWord)
      fail(fmt::format("{} is longer than the limit of {} letters", excerpt(text_), kLongestWord));
  }
}

void GoalScanner::expected(std::string_view what) const {
  fail(fmt::format("expected {}, found {}{}", what,
                   token_ == Token::end_of_file   ? "the end of the file"
                   : token_ == Token::end_of_line ? "the end of the line"
                   : text_.starts_with("\u00a0")  ? "a non-breaking space"
                                                  : excerpt(text_),
                   text_ == "#" ? "; a comment starts with //" : ""));
}

void GoalScanner::fail_at(std::uint32_t line, std::string_view cause) const {
  throw InputError(
      fmt::format("{}:{}: {}{}", bytes_.name(), line, rank ? fmt::format("rank {}: ", *rank) : "", cause));
}

}  // namespace flitwave
