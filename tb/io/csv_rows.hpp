// A table's text as rows of cells, whatever its separator and line ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flitwave/tb/io/byte_reader.hpp"

namespace flitwave {

using Cells = std::vector<std::string>;

class CsvRows {
 public:
  explicit CsvRows(ByteReader& bytes);

  /// Moves to the next line, and returns whether there is one.
  bool next();

  /// Where the row starts.
  std::uint64_t line() const { return row_line_; }

  /// The line as it was written, without its end.
  std::string_view text() const { return text_; }

  /// The line's cells, unquoted and trimmed, without the empty ones at its end. A run of spaces is one
  /// separator.
  Cells cells(char separator) const;

  /// The same for the whole row, which takes in further lines while a quote is open.
  Cells whole_row(char separator);

  [[noreturn]] void fail(std::uint64_t line, std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause) const { fail(row_line_, cause); }

 private:
  bool append_line();

  ByteReader& bytes_;
  std::string text_;
  std::uint64_t lines_read_ = 0;
  std::uint64_t row_line_ = 0;
};

}  // namespace flitwave
