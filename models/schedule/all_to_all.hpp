// A timed path from every router to every other, such that no link is used twice at one time.
#pragma once

#include "flitwave/models/schedule/automorphisms.hpp"

namespace flitwave {

inline constexpr std::uint64_t kMaxTransfersWithoutFactors = std::uint64_t{1} << 21U;

struct ScheduleParams {
  Factors factors;  // if empty, the planner finds some
  Words words;      // likewise; given words either all have times or all lack them
  bool factorize = true;
  std::uint64_t search_steps = 50'000'000;  // for each search
};

struct SchedulePlan {
  /// "supplied", "generators", "commuting", "automorphisms" or "matching"; else "not found" or "not sought".
  std::string_view source;
  Factors factors;

  /// Without factors, these are a path of links for each pair of routers, at origin * routers + destination.
  Words words;
};

/// Leaves the digraph arranged by the plan's factors. Throws ParameterError for "factors" or "words" that do
/// not hold, and for a "topology" that is too large.
SchedulePlan plan_schedule(Digraph& graph, const ScheduleParams& params);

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
