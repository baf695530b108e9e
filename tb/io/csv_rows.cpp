#include "flitwave/tb/io/csv_rows.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// Looks at each letter once, however many lines a row has.
class CellSplitter {
 public:
  explicit CellSplitter(char separator) : separator_(separator) {}

  bool open_quote() const { return open_quote_; }

  void add(std::string_view text) {
    for (const char letter : text) {
      if (letter == '"' && (quoted_ || blank_)) {
        if (quoted_ && !open_quote_) row_.back() += letter;
        quoted_ = true;
        open_quote_ = !open_quote_;
      } else if (letter != separator_ || open_quote_) {
        row_.back() += letter;
        blank_ = blank_ && (letter == ' ' || letter == '\t');
      } else if (separator_ != ' ' || quoted_ || !row_.back().empty()) {
        row_.emplace_back();
        quoted_ = false;
        blank_ = true;
      }
    }
  }

  Cells cells() && {
    for (std::string& cell : row_) cell = std::string(trim(cell));
    while (!row_.empty() && row_.back().empty()) row_.pop_back();
    return std::move(row_);
  }

 private:
  char separator_;
  Cells row_ = Cells(1);
  bool blank_ = true;    // the last cell, so far
  bool quoted_ = false;  // a quote is special only in a cell that begins with one
  bool open_quote_ = false;
};

}  // namespace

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
  CellSplitter splitter(separator);
  splitter.add(text_);
  open_quote = splitter.open_quote();
  return std::move(splitter).cells();
}

Cells CsvRows::whole_row(char separator) {
  CellSplitter splitter(separator);
  splitter.add(text_);
  while (splitter.open_quote()) {
    const std::size_t done = text_.size();
    text_ += '\n';
    if (!append_line()) fail("a quote is never closed");
    splitter.add(std::string_view(text_).substr(done));
  }
  return std::move(splitter).cells();
}

void CsvRows::fail(std::uint64_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", bytes_.name(), line, cause));
}

}  // namespace flitwave
