// Cuts a GOAL file into words, numbers, signs and ends of lines, and drops its comments.
#pragma once

#include <optional>
#include <string>

#include "flitwave/tb/io/byte_reader.hpp"

namespace flitwave {

/// Every failure throws InputError.
class GoalScanner {
 public:
  enum class Token : std::uint8_t { word, number, sign, end_of_line, end_of_file };

  explicit GoalScanner(ByteReader& bytes);

  Token token() const { return token_; }
  const std::string& text() const { return text_; }
  std::uint32_t line() const { return line_; }

  void next();

  /// Moves past the token if it is this keyword or sign, in either letter case.
  bool accept(std::string_view keyword);

  /// Fails with "expected <what>, found <the token>".
  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void fail(std::string_view cause) const { fail_at(line_, cause); }
  [[noreturn]] void fail_at(std::uint32_t line, std::string_view cause) const;

  /// Messages name this rank, until it is set to nothing.
  std::optional<std::uint32_t> rank;

 private:
  int take();
  bool skip_comment();
  void take_while(bool (*belongs)(int letter));

  ByteReader& bytes_;
  Token token_ = Token::end_of_line;
  std::string text_;
  std::uint32_t line_ = 1;       // of the token
  std::uint32_t next_line_ = 1;  // of the byte after it
};

/// Whether a word is a keyword, in either letter case.
bool is_keyword(std::string_view word, std::string_view keyword);

}  // namespace flitwave
