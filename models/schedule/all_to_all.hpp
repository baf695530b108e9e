// A timed path from every router to every other, such that no link is used twice at one time.
#pragma once

#include "flitwave/models/schedule/automorphisms.hpp"
#include "flitwave/models/schedule/planner.hpp"

namespace flitwave {

/// One hop of a path: its time, counted from 1, and the output port of its link.
struct Transfer {
  unsigned time;
  Address from;
};

struct Symmetry {
  Transitivity vertex_transitive;
  std::optional<bool> tree_like;  // none without words
  std::optional<bool> neighbourhood_preserving;
};

class AllToAll {
 public:
  /// Plans and verifies. Throws ParameterError for "topology", "factors" or "words".
  explicit AllToAll(const Topology& topology, const ScheduleParams& params = {});

  unsigned makespan() const { return makespan_; }
  unsigned lower_bound() const { return graph_.lower_bound(); }
  unsigned degree() const { return graph_.degree(); }

  /// The routers must differ.
  std::vector<Transfer> path(RouterId origin, RouterId destination) const;

  const Digraph& graph() const { return graph_; }
  const SchedulePlan& plan() const { return plan_; }

  /// May search for automorphisms, which is slow.
  Symmetry symmetry() const;

 private:
  void index_words();
  void verify_paths() const;

  Digraph graph_;
  std::uint64_t search_steps_;
  SchedulePlan plan_;
  unsigned makespan_;
  std::vector<std::uint16_t> word_of_pair_;  // empty in a schedule without factors
};

}  // namespace flitwave
