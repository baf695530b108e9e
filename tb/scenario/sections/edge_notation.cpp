// Edges that are drawn rather than tabulated: `0 -> 1`, `0-1`, `(0, 1)`, and the neighbours in `0: 1 2 3`.
#include <algorithm>
#include <utility>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/edge_file.hpp"

namespace flitwave {
namespace {

using DrawnEdges = std::optional<std::vector<EdgeText>>;

constexpr std::string_view kDigits = "0123456789";

/// Removes the run of `letters` with which `text` starts, and returns it.
std::string_view take_run(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

/// Such as (0, 1) or [0, 1, 40].
DrawnEdges bracketed_edge(std::string_view line) {
  if (!line.ends_with(line.front() == '(' ? ')' : ']')) return std::nullopt;
  std::vector<std::string> parts = split(line.substr(1, line.size() - 2), ',');
  if (parts.size() != 2 && parts.size() != 3) return std::nullopt;
  parts.resize(3);
  for (std::string& part : parts) part = std::string(trim(part));
  if (!parse_integer(parts[0])) return std::nullopt;
  return {{{parts[0], parts[1], parts[2]}}};
}

/// `rest` is what follows the colon in `0: 1 2 3` or `0: [1, 2, 3]`.
DrawnEdges edges_to_neighbours(const std::string& from, std::string_view rest) {
  const std::vector<std::string> neighbours = words_between(rest, " \t,[]");
  const bool may_end_in_a_delay =  // as in 0:1 40
      rest.find_first_of(kDigits) == 0 && neighbours.size() > 1 && rest.find(',') == std::string_view::npos;
  if (may_end_in_a_delay) return std::nullopt;
  std::vector<EdgeText> edges;
  for (const std::string& to : neighbours) {
    if (!parse_integer(to)) return std::nullopt;
    edges.push_back({from, to});
  }
  return edges;
}

/// `rest` is what follows the first router in `0 -> 1`, `0-1 40` and the like.
DrawnEdges joined_edge(const std::string& from, std::string_view rest) {
  using enum EdgeText::Arrow;
  const std::string_view between = rest.substr(0, rest.find_first_of(kDigits));
  const auto joined_by = [&](std::initializer_list<std::string_view> joiners) {
    return std::ranges::count(joiners, trim(between)) > 0;
  };
  const bool backwards = joined_by({"<-", "<--", "←"});
  const EdgeText::Arrow arrow = backwards || joined_by({"->", "-->", "=>", "→"}) ? one_way
                                : joined_by({"<->", "<-->", "<=>", "↔"})         ? both_ways
                                                                                 : none;
  const bool is_minus_sign = between.size() > 1 && trim(between) == "-" && between.ends_with('-');
  if (is_minus_sign || (arrow == none && !joined_by({"-", "--", "---", "–", "—"}))) return std::nullopt;
  rest.remove_prefix(between.size());
  EdgeText edge{.from = from, .to = std::string(take_run(rest, kDigits)), .arrow = arrow};
  // After a comma a number may be a second neighbour, and after a dash it is the end of a date.
  if (edge.to.empty() || (take_run(rest, " \t:;|").empty() && !rest.empty())) return std::nullopt;
  edge.delay = rest;
  if (backwards) std::swap(edge.from, edge.to);
  return {{edge}};
}

}  // namespace

DrawnEdges drawn_edges(std::string_view line) {
  line = trim(line.substr(0, line.find_last_not_of(" \t,;") + 1));
  if (line.starts_with('(') || line.starts_with('[')) return bracketed_edge(line);
  const std::string from(take_run(line, kDigits));
  if (from.empty()) return std::nullopt;
  if (trim(line).starts_with(':')) return edges_to_neighbours(from, trim(line).substr(1));
  return joined_edge(from, line);
}

std::vector<std::string> words_between(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  for (take_run(text, separators); !text.empty(); take_run(text, separators))
    text.remove_prefix(words.emplace_back(text.substr(0, text.find_first_of(separators))).size());
  return words;
}

}  // namespace flitwave
