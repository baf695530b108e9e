// An edge list: a row for each edge, under an optional header. Titles and comments are passed over.
#include "flitwave/tb/scenario/sections/edge_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "flitwave/tb/io/csv_rows.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/sections/units.hpp"

namespace flitwave {
namespace {

// Tried in this order, because a comma may also be a decimal point, and a space may be part of a delay.
constexpr std::array kEdgeSeparators{';', '\t', '|', ',', ' '};

bool is_number(const std::string& cell) { return parse_number(cell).has_value(); }

/// Whether a comment starts in the cell. A spreadsheet's error, such as #REF!, is a bad value instead.
bool opens_comment(std::string_view cell) {
  constexpr std::array<std::string_view, 7> kErrors{"#REF!",  "#N/A",  "#VALUE!", "#DIV/0!",
                                                    "#NAME?", "#NUM!", "#NULL!"};
  const std::size_t mark = cell.find('#');
  return mark != std::string::npos && std::ranges::none_of(kErrors, [&](std::string_view error) {
           return cell.substr(mark).starts_with(error);
         });
}

/// Whether a line may be a mistyped edge, like `0/1` or `R0 R1`. One with a word or a date is a title.
bool resembles_edge(std::string_view line) {
  std::string shape(line);
  for (char& letter : shape) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isdigit(code) != 0 ? '9' : std::isalpha(code) != 0 ? 'a' : ' ';
  }
  const std::vector<std::string> numbers = words_between(shape, "a ");
  const bool has_date = numbers.size() >= 3 && std::ranges::count(numbers, "9999") > 0;
  return numbers.size() >= 2 && !has_date && shape.find("aaa") == std::string::npos;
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
  const bool prose =  // "Links from rack to rack"
      separator == ' ' && cells.size() > 3 && std::max(columns.from, columns.to) > 1;
  if (prose || std::max(columns.from, columns.to) == cells.size()) return std::nullopt;
  return columns;
}

class EdgeFile {
 public:
  EdgeFile(const std::filesystem::path& path, const GraphFacts& facts)
      : facts_(facts),
        source_(std::make_shared<Source>(Source{path.string()})),
        bytes_(path),
        rows_(bytes_) {}

  EdgeList read(std::vector<std::string>& warnings) && {
    bool more = find_first_edge();
    const bool may_open_with_counts = more && columns_.names.empty() && !drawing();
    for (; more; more = rows_.next()) {
      if (is_remark()) continue;
      if (const std::optional<std::vector<EdgeText>> drawn = drawing()) {
        for (const EdgeText& edge : *drawn) add(edge);
      } else {
        add(tabulated_edge());
      }
    }
    if (may_open_with_counts && opens_with_counts()) list_.edges.erase(list_.edges.begin());
    for (std::size_t at = 0; at < columns_.names.size(); ++at) {
      if (at == columns_.from || at == columns_.to || at == columns_.delay || columns_.names[at].empty())
        continue;
      warnings.push_back(
          fmt::format("{}: the column {} is not used; delays go under 'delay', each with its unit",
                      bytes_.name(), excerpt(columns_.names[at])));
    }
    return std::move(list_);
  }

 private:
  /// The row's cells, up to any comment.
  Cells cells(char separator) const {
    Cells row = rows_.cells(separator);
    if (const auto comment = std::ranges::find_if(row, opens_comment); comment != row.end()) {
      *comment = std::string(trim(comment->substr(0, comment->find('#'))));
      row.erase(comment + (comment->empty() ? 0 : 1), row.end());
    }
    return row;
  }

  /// The same for a row of edges with no header, in which spaces and tabs may be mixed, and a , or ; may end
  /// the row.
  Cells loose_cells(char separator) const {
    if (separator != ' ' && separator != '\t') return cells(separator);
    Cells row;
    for (const std::string& cell : cells(separator)) {
      const Cells words = cell.empty() ? Cells{""} : words_between(cell, " \t");
      row.insert(row.end(), words.begin(), words.end());
    }
    if (!row.empty()) row.back().erase(row.back().find_last_not_of(",;") + 1);
    return row;
  }

  /// Whether the row is blank, a comment, or only the bracket or fence around a list.
  bool is_remark() const {
    const std::string_view text = trim(rows_.text());
    if (text.starts_with('%') || text.starts_with("//") ||
        text.find_first_not_of("[]{}`") == std::string_view::npos)
      return true;
    return std::ranges::any_of(kEdgeSeparators, [this](char separator) { return cells(separator).empty(); });
  }

  std::optional<std::vector<EdgeText>> drawing() const {
    // Under another header, the first cell may be a label such as 0-1.
    if (columns_.from != 0 || columns_.to != 1) return std::nullopt;
    const std::string_view text = rows_.text();
    return drawn_edges(opens_comment(text) ? text.substr(0, text.find('#')) : text);
  }

  /// Skips titles, finds the separator and any header, and returns whether there is a row to read.
  bool find_first_edge() {
    std::uint64_t suspect_line = 0;  // the first title that may be a mistyped edge, or else the last title
    std::string suspect;
    bool doubtful = false;
    const auto refuse_doubtful_title = [&] {
      if (!doubtful) return;
      rows_.fail(
          suspect_line,
          fmt::format(
              "expected two routers, such as 0 1, found {}; if this is a title or a count, start it with #",
              suspect));
    };
    std::array<std::size_t, kEdgeSeparators.size()> widths_above{};
    while (rows_.next()) {
      if (is_remark()) continue;
      const std::optional<std::vector<EdgeText>> drawn = drawing();
      const bool ends_in_words =  // as the title "4-4 torus" does
          drawn && !drawn->empty() && std::isalpha(static_cast<unsigned char>(drawn->front().delay[0])) != 0;
      if (drawn && !ends_in_words) {
        refuse_doubtful_title();
        return true;
      }
      bool like_an_edge = ends_in_words || resembles_edge(rows_.text());
      for (std::size_t at = 0; at < kEdgeSeparators.size(); ++at) {
        const char separator = kEdgeSeparators[at];
        if (const std::optional<EdgeColumns> header = as_header(cells(separator), separator)) {
          columns_ = *header;
          return rows_.next();
        }
        const Cells row = separator == ' ' ? loose_cells(separator) : cells(separator);
        const auto numbers = std::count_if(row.begin(), row.begin() + (row.size() < 2 ? 1 : 2), is_number);
        if (numbers == 2) {
          refuse_doubtful_title();
          if (row.size() > 2 && row.size() == widths_above[at])
            rows_.fail(
                "the row above looks like a header; call its columns from, to and delay, or start it with #");
          columns_.separator = separator;
          return true;
        }
        like_an_edge = like_an_edge || (numbers == 1 && row.size() <= 3);
        widths_above[at] = row.size();
      }
      if (doubtful) continue;
      doubtful = like_an_edge;
      suspect_line = rows_.line();
      suspect = excerpt(trim(rows_.text()));
    }
    if (suspect.empty()) return false;
    rows_.fail(
        suspect_line,
        fmt::format("expected the numbers of two routers in each row, such as 0 1, found {}", suspect));
  }

  EdgeText tabulated_edge() const {
    const bool has_header = !columns_.names.empty();
    Cells row = has_header ? cells(columns_.separator) : loose_cells(columns_.separator);
    if (!has_header && row.size() == 3 && row.back() == "{}") row.pop_back();  // NetworkX's, for no data
    const std::size_t unit = columns_.delay + 1;
    if (unit < row.size() &&
        (has_header ? columns_.separator == ' ' && is_delay_unit(row[unit]) : !is_number(row[unit]))) {
      row[columns_.delay] += ' ' + row[unit];
      row.erase(row.begin() + static_cast<std::ptrdiff_t>(unit));
    }
    const bool too_wide = row.size() > (has_header ? columns_.names.size() : 3);
    if (too_wide || row.size() <= std::max(columns_.from, columns_.to)) {
      const char* const advice = too_wide && !has_header
                                     ? "; an adjacency list needs a colon after each row's first router, and "
                                       "more columns need a header"
                                     : "; give each edge a row, separated as the first";
      rows_.fail(fmt::format("expected two routers and perhaps a delay, found {} in {}{}",
                             counted(row.size(), "cell"), excerpt(trim(rows_.text())), advice));
    }
    if (row[columns_.from].ends_with('.') && !row[columns_.to].ends_with('.'))
      rows_.fail(fmt::format("{} looks like the row's number; remove it", excerpt(row[columns_.from])));
    return {row[columns_.from], row[columns_.to], columns_.delay < row.size() ? row[columns_.delay] : ""};
  }

  void add(const EdgeText& edge) {
    if (list_.edges.size() == kMaxEdges) rows_.fail(fmt::format("the limit is {} edges", kMaxEdges));
    const Place place{source_, static_cast<int>(rows_.line())};
    Node parts{.kind = Node::Kind::list, .place = place};
    for (const std::string* text : {&edge.from, &edge.to, &edge.delay}) {
      const std::string number =
          is_number(*text) ? *text : text->substr(0, text->find_first_not_of("0123456789."));
      if (may_be_grouped_or_rounded(number)) {
        rows_.fail(fmt::format("{} may be grouped or rounded; write it in plain digits, such as 1250 or 1.25",
                               excerpt(*text)));
      }
      if (text == &edge.delay && text->empty()) break;
      parts.items.push_back(std::make_shared<Node>(Node{Node::Kind::scalar, place, *text}));
    }
    list_.edges.emplace_back(std::make_shared<Node>(std::move(parts)), "edge");
    if (edge.arrow == EdgeText::Arrow::one_way) list_.has_one_way_arrows = true;
    if (edge.arrow == EdgeText::Arrow::both_ways && facts_.directed) add({edge.to, edge.from, edge.delay});
  }

  /// Whether the first row is no edge, but the other rows' counts of routers and edges, in either order.
  bool opens_with_counts() const {
    const Node& first = list_.edges.front().node();
    const std::span<const Value> others = std::span(list_.edges).subspan(1);
    if (first.items.size() != 2 || others.empty()) return false;
    const auto end_of = [](const Node& edge, int end) {
      return parse_integer(edge.items[end]->text).value_or(-1);
    };
    std::int64_t highest = 0;
    for (const Value& edge : others)
      highest = std::max({highest, end_of(edge.node(), 0), end_of(edge.node(), 1)});
    const int routers_end = end_of(first, 0) - 1 == highest ? 0 : 1;
    const std::int64_t routers = end_of(first, routers_end);
    const std::int64_t edges = end_of(first, 1 - routers_end);
    const bool counts_each_pair =
        others.size() % 2 == 0 && edges == std::ssize(others) / 2 && edges >= highest;
    if (routers - 1 != highest || (edges != std::ssize(others) && !counts_each_pair)) return false;
    if (edges >= routers) return true;  // as an edge, it would loop or touch no other
    if (facts_.routers) return *facts_.routers == routers;
    rows_.fail(first.place.line,
               fmt::format(
                   "this row may be an edge, or the counts of {} and {}; set topology.routers to {} if it is "
                   "an edge, or to {} if it is counts",
                   counted(routers, "router"), counted(edges, "edge"), routers + 1, routers));
  }

  GraphFacts facts_;
  std::shared_ptr<const Source> source_;
  ByteReader bytes_;
  CsvRows rows_;
  EdgeColumns columns_;
  EdgeList list_;
};

}  // namespace

EdgeList read_edge_file(const Value& name, const GraphFacts& facts, Scenario& scenario) {
  const std::filesystem::path path = add_input_file(name, "the path of an edge list", scenario);
  return name.blaming<InputError>([&] { return EdgeFile(path, facts).read(scenario.warnings); });
}

}  // namespace flitwave
