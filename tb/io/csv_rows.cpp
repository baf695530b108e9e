#include "flitwave/tb/io/csv_rows.hpp"

#include <fmt/core.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {

CsvRows::CsvRows(ByteReader& bytes) : bytes_(bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.ahead().starts_with("\xFF\xFE") || bytes.ahead().starts_with("\xFE\xFF"))
    fail(1, "this is UTF-16 text; save it as UTF-8");
  if (!bytes.ahead().starts_with(kByteOrderMark)) return;
  while (bytes.position() < kByteOrderMark.size()) bytes.take();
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
    if (byte == 0) fail(fmt::format("byte {} is zero, so this is not UTF-8 text", bytes_.position() - 1));
    text_ += static_cast<char>(byte);
    if (text_.size() > kLongestRow) break;
  }
  if (text_.size() > kLongestRow) fail("this row is longer than 64 kB; is a quote left open?");
  if (byte == '\r' && bytes_.peek() == '\n') bytes_.take();
  return true;
}

Cells CsvRows::cells(char separator, bool& open_quote) const {
  Cells row(1);
  bool quoted = false;  // a quote is special only in a cell that begins with one
  open_quote = false;
  for (const char letter : text_) {
    if (letter == '"' && (quoted || trim(row.back()).empty())) {
      if (quoted && !open_quote) row.back() += letter;
      quoted = true;
      open_quote = !open_quote;
    } else if (letter != separator || open_quote) {
      row.back() += letter;
    } else if (separator != ' ' || quoted || !row.back().empty()) {
      row.emplace_back();
      quoted = false;
    }
  }
  for (std::string& cell : row) cell = std::string(trim(cell));
  while (!row.empty() && row.back().empty()) row.pop_back();
  return row;
}

Cells CsvRows::whole_row(char separator) {
  bool open_quote = false;
  Cells row = cells(separator, open_quote);
  while (open_quote) {
    text_ += '\n';
    if (!append_line()) fail("a quote is never closed");
    row = cells(separator, open_quote);
  }
  return row;
}

void CsvRows::fail(std::uint64_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", bytes_.name(), line, cause));
}

}  // namespace flitwave
