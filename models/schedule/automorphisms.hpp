// Finds automorphisms by pinning routers one at a time and refining colours, with backtracking.
#pragma once

#include <optional>
#include <string>

#include "flitwave/models/schedule/digraph.hpp"
#include "flitwave/models/schedule/search.hpp"

namespace flitwave {

class Automorphisms {
 public:
  Automorphisms(const Digraph& graph, Budget& budget);

  /// A random automorphism that takes router 0 to `image`. Empty if none exists or the budget runs out.
  std::optional<RouterMap> taking_zero_to(RouterId image);

 private:
  /// Colours are hashes. A collision only costs time, because each map is checked in the end.
  struct Colouring {
    std::vector<std::uint64_t> colours;
    std::vector<std::uint64_t> sorted;
    RouterId next_pin = 0;  // a router of the commonest colour; kNoRouter once all colours differ
  };

  Colouring pinned(std::vector<std::uint64_t> colours, RouterId pin);
  std::optional<RouterMap> extend(const Colouring& images, std::size_t depth);

  const Digraph& graph_;
  Budget& budget_;
  std::vector<Colouring> levels_;  // the colouring after each pin, starting with router 0
  Random random_ = search_random();
};

struct Transitivity {
  std::optional<bool> holds;  // none if the budget ran out
  std::string reason;
};

Transitivity vertex_transitivity(const Digraph& graph, std::uint64_t steps);

}  // namespace flitwave
