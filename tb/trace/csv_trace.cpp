// A table with the columns at, from, to, flits, and perhaps id.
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

class CsvTrace {
 public:
  CsvTrace(ByteReader& bytes, const TraceLimits& limits)
      : limits_(limits), rows_(bytes), header_(find_header(rows_)) {
    for (const std::string_view name : kNeededColumns) refuse_repeated_column(name);
    refuse_repeated_column("id");
  }

  void read(const PacketSink& sink) {
    const bool has_ids = header_.has("id");
    SpoolSorter<IdOnLine> ids;
    for (PacketId place = 0; next_row(); ++place) {
      const TracePacket packet{
          .id = has_ids ? number("id", "a whole number", 0, std::numeric_limits<std::int64_t>::max()) : place,
          .at = static_cast<Cycle>(number("at", "a whole cycle", 0, limits_.last_cycle)),
          .from = terminal("from"),
          .to = terminal("to"),
          .flits = static_cast<FlitCount>(number("flits", "a whole number", 1, kMaxFlits))};
      if (has_ids) ids.push({packet.id, rows_.line()});
      sink(packet, {});
    }
    refuse_repeated_id(std::move(ids).sorted());
  }

 private:
  bool next_row() {
    do {
      if (!rows_.next()) return false;
      cells_ = rows_.whole_row(header_.separator);
    } while (cells_.empty());
    if (cells_.size() > header_.names.size())
      rows_.fail(
          fmt::format("this row has {} cells, but the header names {}", cells_.size(), header_.names.size()));
    cells_.resize(header_.names.size());
    return true;
  }

  std::uint64_t number(std::string_view column, std::string_view what, std::int64_t least,
                       std::int64_t most) const {
    const std::string& cell = cells_[header_.column(column)];
    const std::int64_t value = parse_integer(cell).value_or(-1);
    if (value >= 0 && may_be_grouped_or_rounded(cell))
      rows_.fail(
          fmt::format("{}: {} may be grouped or rounded; write it in plain digits", column, excerpt(cell)));
    if (value < least || value > most)
      rows_.fail(
          fmt::format("{}: expected {} from {} to {}, found {}", column, what, least, most, excerpt(cell)));
    return value;
  }

  TerminalId terminal(std::string_view column) const {
    return static_cast<TerminalId>(number(column, "a terminal", 0, limits_.terminals - 1));
  }

  void refuse_repeated_column(std::string_view name) const {
    if (std::ranges::count(header_.names, name) > 1)
      rows_.fail(fmt::format("two columns are called {}", name));
  }

  void refuse_repeated_id(const Spool<IdOnLine>& ids) const {
    std::optional<IdOnLine> before;
    for (SpoolCursor cursor(ids, 0, ids.size()); !cursor.empty(); cursor.pop()) {
      const IdOnLine& next = cursor.front();
      if (before && before->id == next.id)
        rows_.fail(next.line, fmt::format("id: {} is also the id on line {}", next.id, before->line));
      before = next;
    }
  }

  const TraceLimits& limits_;
  CsvRows rows_;
  TableHeader header_;
  Cells cells_;
};

}  // namespace

void read_csv_trace(ByteReader& bytes, const TraceLimits& limits, const PacketSink& sink) {
  CsvTrace(bytes, limits).read(sink);
}

}  // namespace flitwave
