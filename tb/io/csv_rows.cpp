#include "flitwave/tb/io/csv_rows.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// Gives more text while a quote is open. If it gives none, the cell ends there.
using NextLine = std::function<std::string_view()>;

/// Takes from `text` all that is up to the closing quote. Two quotes in a row stand for one.
std::string take_quoted(std::string_view& text, const NextLine& next_line) {
  std::string quoted;
  while (true) {
    if (text.empty()) text = next_line();
    if (text.empty()) return quoted;
    const char letter = text.front();
    const bool doubled = text.starts_with("\"\"");
    text.remove_prefix(doubled ? 2 : 1);
    if (letter == '"' && !doubled) return quoted;
    quoted += letter;
  }
}

/// Only a quote at the start of a cell opens one, so `5"` and `"a" b` do not swallow the rows below.
Cells split_cells(std::string_view text, char separator, const NextLine& next_line) {
  const std::string_view padding = separator == '\t' ? " " : " \t";
  Cells cells;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
    if (text.empty()) break;
    std::string cell;
    if (text.starts_with('"')) {
      text.remove_prefix(1);
      cell = take_quoted(text, next_line);
    }
    const std::string_view plain = text.substr(0, text.find(separator));
    cells.emplace_back(trim(cell.append(plain)));
    text.remove_prefix(std::min(plain.size() + 1, text.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace

CsvRows::CsvRows(ByteReader& bytes) : bytes_(bytes) {
  const std::size_t mark_size = bytes.ahead().size() - utf8_text(bytes.name(), bytes.ahead()).size();
  while (bytes.position() < mark_size) bytes.take();
}

bool CsvRows::next() {
  text_.clear();
  row_line_ = lines_read_ + 1;
  return append_line();
}

bool CsvRows::append_line() {
  constexpr std::size_t kLongestRow = 65'536;
  if (bytes_.peek() == ByteReader::kEnd) return false;
  ++lines_read_;
  int byte = bytes_.take();
  for (; byte != ByteReader::kEnd && byte != '\n' && byte != '\r'; byte = bytes_.take()) {
    text_ += static_cast<char>(byte);
    if (text_.size() > kLongestRow) break;
  }
  if (text_.size() > kLongestRow) fail("this row is longer than 64 kB; is a quote left open?");
  if (byte == '\r' && bytes_.peek() == '\n') bytes_.take();
  return true;
}

Cells CsvRows::cells(char separator) const {
  return split_cells(text_, separator, [] { return ""; });
}

Cells CsvRows::whole_row(char separator) {
  return split_cells(text_, separator, [this] {
    const std::size_t done = text_.size();
    text_ += '\n';
    if (!append_line()) fail("a quote is never closed");
    return std::string_view(text_).substr(done);
  });
}

void CsvRows::fail(std::uint64_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", bytes_.name(), line, cause));
}

}  // namespace flitwave
