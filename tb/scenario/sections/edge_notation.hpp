// Edges that are drawn rather than tabulated: `0 -> 1`, `0-1`, `(0, 1)`, and the neighbours in `0: 1 2 3`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flitwave {

/// An edge as a file spells it. Whoever reads its routers and delay checks them.
struct EdgeText {
  enum class Arrow : std::uint8_t { none, one_way, both_ways };

  std::string from;
  std::string to;
  std::string delay;  // empty if none is given
  Arrow arrow = Arrow::none;
};

/// The edges that a line draws, or nothing if it is in none of these notations.
std::optional<std::vector<EdgeText>> drawn_edges(std::string_view line);

/// The parts of `text` between runs of `separators`.
std::vector<std::string> words_between(std::string_view text, std::string_view separators);

}  // namespace flitwave
