// Finds factors, words and times, by the cheapest method that serves.
#include <algorithm>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/schedule/all_to_all.hpp"
#include "flitwave/models/schedule/checks.hpp"
#include "flitwave/models/schedule/search.hpp"

namespace flitwave {
namespace {

/// Keeps the best spanning factorization so far.
class Planner {
 public:
  Planner(Digraph& graph, std::uint64_t steps) : graph_(graph), steps_(steps) {}

  SchedulePlan with_factors(const Factors& factors) {
    try_shortest_words("supplied", factors);
    try_any_words({{"supplied", factors}});
    return best_;
  }

  SchedulePlan with_any_factors() {
    std::vector<SchedulePlan> candidates;
    if (const Factors generators = graph_.factors(); all_one_to_one(generators)) {
      try_shortest_words("generators", generators);
      candidates.push_back({"generators", generators});
    }
    if (!settled_) try_factoring("commuting", commuting_factors);
    if (best_.words.empty()) try_factoring("automorphisms", group_factors);
    if (!settled_) add_matchings(candidates);
    try_any_words(candidates);
    return best_;
  }

 private:
  void keep(std::string_view source, const Factors& factors, Words words) {
    if (words.empty() || makespan_of(words) >= makespan_) return;
    makespan_ = makespan_of(words);
    best_ = {source, factors, std::move(words)};
    settled_ = settled_ || makespan_ == graph_.lower_bound();
  }

  void try_factoring(std::string_view source, std::optional<Factors> (*find)(const Digraph&, Budget&)) {
    Budget budget(steps_);
    if (const std::optional<Factors> factors = find(graph_, budget)) try_shortest_words(source, *factors);
  }

  void try_shortest_words(std::string_view source, const Factors& factors) {
    graph_.arrange(factors);
    Budget balancing(steps_);
    Words words = balanced_words(graph_, balancing);
    if (all_commute(factors)) {
      time_in_any_order(words);
      settled_ = true;
    } else if (spanning_flaw(factors, words)) {
      return;
    } else {
      Budget timing(steps_);
      time_in_order(words, timing);
    }
    keep(source, factors, std::move(words));
  }

  void add_matchings(std::vector<SchedulePlan>& candidates) const {
    constexpr unsigned kMostDraws = 64;
    constexpr unsigned kMostCandidates = 8;
    Random random = search_random();
    Budget budget(steps_);
    for (unsigned draw = 0; draw < kMostDraws && candidates.size() < kMostCandidates; ++draw) {
      Factors factors = matched_factors(graph_, random, budget);
      if (budget.exhausted()) return;
      if (std::ranges::count(candidates, factors, &SchedulePlan::factors) == 0)
        candidates.push_back({"matching", std::move(factors)});
    }
  }

  /// Lets words grow a letter at a time. Each factorization has an equal share of the steps.
  void try_any_words(const std::vector<SchedulePlan>& candidates) {
    constexpr unsigned kMostExtraLetters = 6;
    unsigned farthest = 0;
    for (RouterId to = 0; to < graph_.routers(); ++to) farthest = std::max(farthest, graph_.distance(0, to));
    for (const SchedulePlan& candidate : candidates) {
      Budget budget(steps_ / candidates.size());
      for (unsigned extra = 0; extra <= kMostExtraLetters && !settled_ && !budget.exhausted(); ++extra)
        keep(candidate.source, candidate.factors,
             search_words(candidate.factors, farthest + extra, makespan_, budget));
    }
  }

  Digraph& graph_;
  std::uint64_t steps_;
  SchedulePlan best_{"not found"};
  unsigned makespan_ = ~0U;
  bool settled_ = false;  // search no further: the plan meets the lower bound, or its factors commute
};

SchedulePlan supplied_plan(Digraph& graph, const ScheduleParams& params) {
  graph.arrange(params.factors);
  Words words = params.words;
  if (const std::optional<std::string> flaw = spanning_flaw(params.factors, words))
    throw ParameterError("words", *flaw);
  if (Budget budget(params.search_steps); makespan_of(words) == 0) time_in_order(words, budget);
  if (const std::optional<std::string> flaw = timing_flaw(words)) throw ParameterError("words", *flaw);
  return {"supplied", params.factors, std::move(words)};
}

Words timed_paths(const Digraph& graph, std::string_view source, std::uint64_t steps) {
  if (graph.distance_sum() > kMaxTransfersWithoutFactors) {
    throw ParameterError("topology", fmt::format("a spanning factorization was {}, and this is too large to "
                                                 "schedule without one: the limit on the sum of all "
                                                 "distances is {}, and it has {}",
                                                 source, kMaxTransfersWithoutFactors, graph.distance_sum()));
  }
  constexpr unsigned kMostDraws = 32;
  Random random = search_random();
  Budget balancing(steps);
  Budget timing(steps);
  Words best;
  for (unsigned draw = 0; draw < kMostDraws; ++draw) {
    Words paths = balanced_paths(graph, random, balancing);
    time_in_order(paths, timing);
    if (best.empty() || makespan_of(paths) < makespan_of(best)) best = std::move(paths);
    if (makespan_of(best) == graph.lower_bound() || balancing.exhausted() || timing.exhausted()) break;
  }
  return best;
}

}  // namespace

SchedulePlan plan_schedule(Digraph& graph, const ScheduleParams& params) {
  if (!params.words.empty()) return supplied_plan(graph, params);
  SchedulePlan plan{"not sought"};
  if (Planner planner(graph, params.search_steps); params.factorize)
    plan = params.factors.empty() ? planner.with_any_factors() : planner.with_factors(params.factors);
  if (plan.factors.empty()) {
    plan.words = timed_paths(graph, plan.source, params.search_steps);
  } else {
    graph.arrange(plan.factors);
  }
  return plan;
}

}  // namespace flitwave
