#include "flitwave/tb/scenario/sections/table_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/models/analysis/deadlock_proof.hpp"
#include "flitwave/models/routing/table.hpp"
#include "flitwave/tb/io/csv_rows.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/edge_file.hpp"

namespace flitwave {
namespace {

/// A table, and the line of each entry if it came from a file.
struct GivenTable {
  NextHops hops;
  std::vector<std::uint64_t> lines;  // 0 where the file has no entry
};

/// Whether a cell stands for no entry.
bool is_no_hop(const Value& cell) { return cell.node().kind == Node::Kind::null || cell.is_word("none"); }

NextHops::Entry read_next_hop(const Value& cell, RouterId routers) {
  if (!cell.is_list()) return {static_cast<RouterId>(cell.integer(0, routers - 1))};
  const std::vector<Value> parts = cell.list("a list");
  if (parts.size() != 2) cell.expected("a router, or a router and a VC class such as [3, 1]");
  return {static_cast<RouterId>(parts[0].integer(0, routers - 1)),
          static_cast<VcClass>(parts[1].integer(0, kMaxVcs - 1))};
}

GivenTable read_inline_table(const Value& given, RouterId routers) {
  const auto one_for_each_router = [routers](const Value& list, std::string_view what) {
    const std::string expected = fmt::format("a list with {} each of the {} routers", what, routers);
    if (list.node().items.size() != routers) list.expected(expected);
    return list.list(expected);
  };
  GivenTable table{NextHops(routers)};
  const std::vector<Value> rows = one_for_each_router(given, "a row for");
  for (RouterId router = 0; router < routers; ++router) {
    const std::vector<Value> cells = one_for_each_router(rows[router], "the next hop towards");
    for (RouterId destination = 0; destination < routers; ++destination) {
      if (!is_no_hop(cells[destination]))
        table.hops.at(router, destination) = read_next_hop(cells[destination], routers);
    }
  }
  return table;
}

/// Rows of a router, a destination, the next router and perhaps a VC class, under an optional header.
class TableFile {
 public:
  TableFile(const std::filesystem::path& path, RouterId routers)
      : bytes_(path),
        rows_(bytes_),
        table_{NextHops(routers), std::vector<std::uint64_t>(std::size_t{routers} * routers)} {}

  GivenTable read(std::vector<std::string>& warnings) && {
    for (bool first = true; rows_.next();) {
      const std::string_view row = trim(rows_.text().substr(0, rows_.text().find('#')));
      if (row.find_first_not_of(" \t,;\"") == std::string_view::npos) continue;
      if (std::exchange(first, false) && opens_with_header(row)) {
        read_header(warnings);
      } else {
        read_entry();
      }
    }
    return std::move(table_);
  }

 private:
  enum Column : std::uint8_t { kRouter, kDestination, kNext, kClass, kIgnored };
  static constexpr auto kColumns =
      std::to_array<std::string_view>({"router", "destination", "next", "class"});

  /// Also picks the separator. Tabs count as spaces, unless they separate the names of a header.
  bool opens_with_header(std::string_view row) {
    const bool is_header = !parse_number(words_between(row, " \t,;\"").front());
    const std::size_t at = row.find_first_of(is_header ? ",;\t" : ",;");
    separator_ = at == std::string_view::npos ? ' ' : row[at];
    return is_header;
  }

  /// The row's cells, up to any comment.
  Cells cells() const {
    if (separator_ == ' ') return words_between(rows_.text().substr(0, rows_.text().find('#')), " \t");
    Cells kept;
    for (const std::string& cell : rows_.cells(separator_)) {
      const std::size_t comment = cell.find('#');
      if (comment != 0) kept.emplace_back(trim(cell.substr(0, comment)));
      if (comment != std::string::npos) break;
    }
    return kept;
  }

  void read_header(std::vector<std::string>& warnings) {
    columns_.clear();
    for (const std::string& cell : cells()) {
      columns_.push_back(
          static_cast<Column>(std::ranges::find(kColumns, canonical_name(cell)) - kColumns.begin()));
      if (columns_.back() != kIgnored && std::ranges::count(columns_, columns_.back()) > 1)
        rows_.fail(fmt::format("the column {} is repeated", excerpt(cell)));
      if (columns_.back() == kIgnored && !cell.empty())
        warnings.push_back(fmt::format("{}: the column {} is ignored", bytes_.name(), excerpt(cell)));
    }
    for (const Column column : {kRouter, kDestination, kNext}) {
      if (std::ranges::count(columns_, column) > 0) continue;
      rows_.fail(fmt::format("expected an entry, or a header with a column '{}', found {}", kColumns[column],
                             excerpt(trim(rows_.text()))));
    }
  }

  void read_entry() {
    Cells row = cells();
    if (row.size() > columns_.size())
      rows_.fail(fmt::format("expected at most {} cells, found {}", columns_.size(), row.size()));
    row.resize(columns_.size());
    std::array<RouterId, kColumns.size()> values{};
    for (std::size_t at = 0; at < row.size(); ++at) {
      const Column column = columns_[at];
      if (column == kIgnored || (column == kClass && row[at].empty())) continue;
      const std::int64_t most = (column == kClass ? kMaxVcs : table_.hops.routers()) - 1;
      const std::int64_t value = parse_integer(row[at]).value_or(-1);
      if (value < 0 || value > most || may_be_grouped_or_rounded(row[at])) {
        rows_.fail(fmt::format("{}: expected a whole number from 0 to {}, found {}", kColumns[column], most,
                               row[at].empty() ? "nothing" : excerpt(row[at])));
      }
      values[column] = static_cast<RouterId>(value);
    }
    std::uint64_t& line = table_.lines[table_.hops.index_of(values[kRouter], values[kDestination])];
    if (line != 0) {
      rows_.fail(fmt::format("router {} already has a next hop towards router {}, on line {}",
                             values[kRouter], values[kDestination], line));
    }
    line = rows_.line();
    table_.hops.at(values[kRouter], values[kDestination]) = {values[kNext],
                                                             static_cast<VcClass>(values[kClass])};
  }

  ByteReader bytes_;
  CsvRows rows_;
  GivenTable table_;
  char separator_ = ' ';
  std::vector<Column> columns_{kRouter, kDestination, kNext, kClass};
};

GivenTable read_table_file(const Value& name, RouterId routers, Scenario& scenario) {
  const std::filesystem::path path = add_input_file(name, "the path of a table of next hops", scenario);
  return name.blaming<InputError>([&] { return TableFile(path, routers).read(scenario.warnings); });
}

[[noreturn]] void blame_entry(const Value& given, const GivenTable& table, const NextHopError& error) {
  if (table.lines.empty())
    given.list("a list")[error.router].list("a list")[error.destination].fail(error.what());
  const std::uint64_t line = table.lines[table.hops.index_of(error.router, error.destination)];
  given.fail(fmt::format("{}{}: {}", given.path().string(), line == 0 ? "" : fmt::format(":{}", line),
                         error.what()));
}

void refuse_deadlock(const Value& given, const Routing& routing) {
  std::vector<RouterId> ring;
  for (const Address port : dependency_cycle(routing)) ring.push_back(port.router);
  if (ring.empty()) return;
  given.fail(fmt::format(
      "this table can deadlock: packets on each of the links {} -> {} may wait for the next. Give "
      "some of those hops another VC class (routing.allow_deadlock runs it anyway)",
      fmt::join(ring, " -> "), ring.front()));
}

Json table_json(const NextHops& table) {
  Json rows = Json::array();
  for (RouterId router = 0; router < table.routers(); ++router) {
    Json& row = rows.emplace_back(Json::array());
    for (RouterId destination = 0; destination < table.routers(); ++destination) {
      const auto [next, vc_class] = table.at(router, destination);
      row.push_back(next == kNoRouter ? Json() : vc_class == 0 ? Json(next) : Json{next, vc_class});
    }
  }
  return rows;
}

}  // namespace

std::shared_ptr<const Routing> read_table_routing(Section& section,
                                                  const std::shared_ptr<const Topology>& topology,
                                                  const RoutingChoice& choice, Scenario& scenario) {
  const RouterId routers = topology->routers();
  const std::string_view key = section.ruling_key({kTableFileKey, kNextHopsKey});
  if (!section.peek(key)) section.fail("algorithm", "a table needs its next_hops, or a file of them");
  const Value given = *section.take(key);
  section.refuse_unread({kNextHopsKey}, key, "a table that is in a file");
  if (routers > kMaxTableRouters)
    given.fail(
        fmt::format("the limit is a table of {} routers, and there are {}", kMaxTableRouters, routers));

  const GivenTable table =
      key == kTableFileKey ? read_table_file(given, routers, scenario) : read_inline_table(given, routers);
  std::shared_ptr<const Routing> routing;
  try {
    routing = make_table_routing(topology, choice.params, table.hops);
  } catch (const NextHopError& error) {
    blame_entry(given, table, error);
  }
  if (!choice.allow_deadlock && scenario.model == Model::hardware) refuse_deadlock(given, *routing);
  section.record(kNextHopsKey, table_json(table.hops));
  return routing;
}

}  // namespace flitwave
