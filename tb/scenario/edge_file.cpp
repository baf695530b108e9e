// An edge list: a row for each edge, under an optional header. Titles and comments are passed over.
#include "flitwave/tb/scenario/edge_file.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>

#include "flitwave/tb/io/csv_rows.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

constexpr std::array kEdgeSeparators{';', '\t', '|', ',',
                                     ' '};  // a comma may be a decimal point, a space in a delay

bool is_number(const std::string& cell) { return parse_number(cell).has_value(); }

/// Whether the cell holds the start of a comment. A spreadsheet's error, such as #REF!, is a value gone
/// missing.
bool opens_comment(const std::string& cell) {
  constexpr std::array<std::string_view, 7> kErrors{"#REF!",  "#N/A",  "#VALUE!", "#DIV/0!",
                                                    "#NAME?", "#NUM!", "#NULL!"};
  const std::size_t mark = cell.find('#');
  return mark != std::string::npos && std::ranges::none_of(kErrors, [&](std::string_view error) {
           return cell.substr(mark).starts_with(error);
         });
}

struct EdgeColumns {
  char separator = ' ';
  std::size_t from = 0;
  std::size_t to = 1;
  std::size_t delay = 2;
  Cells names;  // none without a header
};

std::optional<EdgeColumns> as_header(const Cells& cells, char separator) {
  const auto column = [&](std::initializer_list<std::string_view> names) {
    const auto named = [&](const std::string& cell) {
      return std::ranges::count(names, canonical_name(cell)) > 0;
    };
    return static_cast<std::size_t>(std::ranges::find_if(cells, named) - cells.begin());
  };
  const EdgeColumns columns{separator, column({"from", "src", "source"}),
                            column({"to", "dst", "dest", "destination", "target"}),
                            column({"delay", "link_delay", "latency"}), cells};
  const bool prose = separator == ' ' && cells.size() > 3;  // "Links from rack to rack"
  if (prose || std::max(columns.from, columns.to) == cells.size()) return std::nullopt;
  return columns;
}

class EdgeFile {
 public:
  explicit EdgeFile(const Value& name)
      : source_(std::make_shared<Source>(Source{name.path().string()})), bytes_(name.path()), rows_(bytes_) {}

  std::vector<Value> read(std::vector<std::string>& warnings) {
    std::vector<Value> edges;
    for (bool more = find_first_edge(); more; more = rows_.next()) {
      if (is_remark()) continue;
      if (edges.size() == kMaxEdges) rows_.fail(fmt::format("the limit is {} edges", kMaxEdges));
      edges.push_back(edge(cells(columns_.separator)));
    }
    for (std::size_t at = 0; at < columns_.names.size(); ++at) {
      if (at == columns_.from || at == columns_.to || at == columns_.delay || columns_.names[at].empty())
        continue;
      warnings.push_back(fmt::format("{}: the column {} is not used; delays go under 'delay'", bytes_.name(),
                                     excerpt(columns_.names[at])));
    }
    return edges;
  }

 private:
  /// Up to any comment.
  Cells cells(char separator) const {
    bool open_quote = false;
    Cells row = rows_.cells(separator, open_quote);
    const auto comment = std::ranges::find_if(row, opens_comment);
    if (comment == row.end()) return row;
    *comment = std::string(trim(comment->substr(0, comment->find('#'))));
    row.erase(comment + (comment->empty() ? 0 : 1), row.end());
    return row;
  }

  bool is_remark() const {
    return std::ranges::any_of(kEdgeSeparators, [this](char separator) { return cells(separator).empty(); });
  }

  /// Settles the columns, and returns whether there is a row to read.
  bool find_first_edge() {
    std::optional<std::uint64_t> doubtful_line;
    std::array<std::size_t, kEdgeSeparators.size()> widths_above{};
    while (rows_.next()) {
      if (is_remark()) continue;
      for (std::size_t at = 0; at < kEdgeSeparators.size(); ++at) {
        const Cells row = cells(kEdgeSeparators[at]);
        if (const std::optional<EdgeColumns> header = as_header(row, kEdgeSeparators[at])) {
          columns_ = *header;
          return rows_.next();
        }
        const auto numbers = std::count_if(row.begin(), row.begin() + (row.size() < 2 ? 1 : 2), is_number);
        if (numbers == 2) {
          if (doubtful_line)
            rows_.fail(*doubtful_line, "expected two routers; if this is a title, start it with #");
          if (row.size() > 2 && row.size() == widths_above[at])
            rows_.fail(
                "the row above looks like a header; call its columns from, to and delay, or start it with #");
          columns_.separator = kEdgeSeparators[at];
          return true;
        }
        if (numbers == 1 && row.size() <= 3 && !doubtful_line) doubtful_line = rows_.line();
        widths_above[at] = row.size();
      }
    }
    if (doubtful_line) rows_.fail(*doubtful_line, "expected two routers, such as 0 1");
    return false;
  }

  Value edge(Cells row) const {
    if (columns_.names.empty() && row.size() == 3 && row.back() == "{}")
      row.pop_back();  // NetworkX's, for no data
    const std::size_t most = columns_.names.empty() ? 3 : columns_.names.size();
    if (row.size() > most || row.size() <= std::max(columns_.from, columns_.to)) {
      rows_.fail(
          fmt::format("expected two routers and perhaps a delay, separated as in the first row, found {}",
                      counted(row.size(), "cell")));
    }
    const Place place{source_, static_cast<int>(rows_.line())};
    Node list{.kind = Node::Kind::list, .place = place};
    for (const std::size_t column : {columns_.from, columns_.to, columns_.delay}) {
      if (column == columns_.delay && (column >= row.size() || row[column].empty())) break;
      list.items.push_back(
          std::make_shared<Node>(Node{.kind = Node::Kind::scalar, .place = place, .text = row[column]}));
    }
    return {std::make_shared<Node>(std::move(list)), "edge"};
  }

  std::shared_ptr<const Source> source_;
  ByteReader bytes_;
  CsvRows rows_;
  EdgeColumns columns_;
};

}  // namespace

std::vector<Value> read_edge_file(const Value& name, std::vector<std::string>& warnings) {
  if (name.node().text.empty()) name.expected("the path of an edge list");
  try {
    return EdgeFile(name).read(warnings);
  } catch (const InputError& error) {
    name.fail(error.what());
  }
}

}  // namespace flitwave
