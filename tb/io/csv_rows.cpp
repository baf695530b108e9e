#include "flitwave/tb/io/csv_rows.hpp"

#include <functional>
#include <memory>

#include <csv.h>
#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// `next_line` gives more text while a quote is open. If it gives none, the cell ends there.
Cells split_cells(std::string_view text, char separator, const std::function<std::string_view()>& next_line) {
  const auto add_cell = [](void* bytes, std::size_t size, void* cells) {
    if (bytes != nullptr) static_cast<Cells*>(cells)->emplace_back(static_cast<const char*>(bytes), size);
  };
  // Without strict mode, `"a" b` would open a quote that swallows the rows below. Between spaces, an empty
  // cell comes as null, and is dropped.
  const int options = CSV_STRICT | (separator == ' ' ? CSV_EMPTY_IS_NULL : 0);
  csv_parser parser;
  csv_init(&parser, options | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  Cells cells;
  while (!text.empty()) {
    const std::size_t parsed = csv_parse(&parser, text.data(), text.size(), add_cell, nullptr, &cells);
    if (csv_error(&parser) == CSV_ENOMEM) throw std::bad_alloc();
    if (csv_fini(&parser, add_cell, nullptr, &cells) != 0) {
      text = next_line();
      continue;
    }
    if (parsed == text.size()) break;
    // Parsing stopped at a stray quote, as in `5"` or `"a" b`. The rest of that cell is plain text.
    text.remove_prefix(text.find_last_not_of(" \t", parsed - 1) + 1);
    const std::string_view rest_of_cell = text.substr(0, text.find(separator));
    cells.back() += rest_of_cell;
    text.remove_prefix(std::min(rest_of_cell.size() + 1, text.size()));
  }
  csv_set_opts(&parser, options);
  csv_fini(&parser, add_cell, nullptr, &cells);
  for (std::string& cell : cells) cell = std::string(trim(cell));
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
