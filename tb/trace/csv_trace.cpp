// A table with the columns at, from, to, flits, and perhaps id and class.
#include <array>
#include <limits>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/io/csv_rows.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/trace/formats.hpp"

namespace flitwave {
namespace {

constexpr std::array<std::string_view, 4> kNeededColumns{"at", "from", "to", "flits"};

struct TableHeader {
  char separator = ',';
  Cells names;
  std::uint64_t line = 1;

  std::size_t column(std::string_view name) const { return std::ranges::find(names, name) - names.begin(); }
  bool has(std::string_view name) const { return column(name) < names.size(); }

  std::vector<std::string_view> missing() const {
    std::vector<std::string_view> absent(kNeededColumns.begin(), kNeededColumns.end());
    std::erase_if(absent, [this](std::string_view name) { return has(name); });
    return absent;
  }
};

bool looks_like_a_packet(const Cells& cells) {
  const auto is_number = [](const std::string& cell) { return parse_number(cell).has_value(); };
  return std::ranges::count_if(cells, is_number) >= std::ssize(kNeededColumns);
}

/// Skips titles to reach the header. A row that looks like a packet ends the search, so that none is lost.
TableHeader find_header(CsvRows& rows) {
  TableHeader nearest;
  for (bool packet_seen = false; !packet_seen && rows.next();) {
    for (const char separator : {',', ';', '\t', '|', ' '}) {
      TableHeader header{separator, rows.cells(separator), rows.line()};
      packet_seen = packet_seen || (separator != ' ' && looks_like_a_packet(header.names));
      for (std::string& name : header.names) name = canonical_name(name);
      if (header.missing().empty()) return header;
      if (header.missing().size() < nearest.missing().size()) nearest = header;
    }
  }
  rows.fail(nearest.line, fmt::format("expected a header with the columns {} above the packets; missing: {}",
                                      fmt::join(kNeededColumns, ", "), fmt::join(nearest.missing(), ", ")));
}

struct IdOnLine {
  PacketId id;
  std::uint64_t line;

  bool operator<(const IdOnLine& other) const { return std::tie(id, line) < std::tie(other.id, other.line); }
};

/// Reads the next row that is not empty, with a cell for each column. Returns false at the end of the file.
bool next_row(CsvRows& rows, const TableHeader& header, Cells& cells) {
  do {
    if (!rows.next()) return false;
    cells = rows.whole_row(header.separator);
  } while (cells.empty());
  if (cells.size() > header.names.size())
    rows.fail(
        fmt::format("this row has {} cells, but the header names {}", cells.size(), header.names.size()));
  cells.resize(header.names.size());
  return true;
}

TrafficClassId class_in(const Cells& cells, const TableHeader& header, const TraceLimits& limits,
                        const CsvRows& rows) {
  if (limits.classes.empty() || !header.has("class")) return limits.usual_class;
  const std::string& cell = cells[header.column("class")];
  if (cell.empty()) return limits.usual_class;
  const auto found = std::ranges::find(limits.classes, canonical_name(cell), canonical_name);
  if (found != limits.classes.end()) return static_cast<TrafficClassId>(found - limits.classes.begin());
  const std::vector<std::string_view> names(limits.classes.begin(), limits.classes.end());
  rows.fail(fmt::format("class: expected one of router.classes, found {}; {}", excerpt(cell),
                        suggest(cell, names)));
}

void refuse_repeated_id(const Spool<IdOnLine>& ids, const CsvRows& rows) {
  std::optional<IdOnLine> before;
  for (SpoolCursor cursor(ids, 0, ids.size()); !cursor.empty(); cursor.pop()) {
    const IdOnLine& next = cursor.front();
    if (before && before->id == next.id)
      rows.fail(next.line, fmt::format("id: {} is also the id on line {}", next.id, before->line));
    before = next;
  }
}

}  // namespace

void read_csv_trace(ByteReader& bytes, const TraceLimits& limits, const PacketSink& sink) {
  CsvRows rows(bytes);
  const TableHeader header = find_header(rows);
  for (const char* name : {"at", "from", "to", "flits", "id", limits.classes.empty() ? "id" : "class"}) {
    if (std::ranges::count(header.names, name) > 1) rows.fail(fmt::format("two columns are called {}", name));
  }
  Cells cells;
  const auto number = [&](std::string_view column, const char* what, std::int64_t least, std::int64_t most) {
    const std::string& cell = cells[header.column(column)];
    const std::int64_t value = parse_integer(cell).value_or(-1);
    if (value >= 0 && may_be_grouped_or_rounded(cell))
      rows.fail(
          fmt::format("{}: {} may be grouped or rounded; write it in plain digits", column, excerpt(cell)));
    if (value < least || value > most)
      rows.fail(
          fmt::format("{}: expected {} from {} to {}, found {}", column, what, least, most, excerpt(cell)));
    return static_cast<std::uint64_t>(value);
  };
  const bool has_ids = header.has("id");
  SpoolSorter<IdOnLine> ids;
  for (PacketId place = 0; next_row(rows, header, cells); ++place) {
    const TracePacket packet{
        .id = has_ids ? number("id", "a whole number", 0, std::numeric_limits<std::int64_t>::max()) : place,
        .at = static_cast<Cycle>(number("at", "a whole cycle", 0, limits.last_cycle)),
        .from = static_cast<TerminalId>(number("from", "a terminal", 0, limits.terminals - 1)),
        .to = static_cast<TerminalId>(number("to", "a terminal", 0, limits.terminals - 1)),
        .flits = static_cast<FlitCount>(number("flits", "a whole number", 1, kMaxFlits)),
        .traffic_class = class_in(cells, header, limits, rows)};
    if (has_ids) ids.push({packet.id, rows.line()});
    sink(packet, {});
  }
  refuse_repeated_id(std::move(ids).sorted(), rows);
}

}  // namespace flitwave
