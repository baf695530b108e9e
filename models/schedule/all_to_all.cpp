#include "flitwave/models/schedule/all_to_all.hpp"

#include <stdexcept>

#include "flitwave/models/schedule/checks.hpp"
#include "flitwave/models/schedule/search.hpp"

namespace flitwave {
namespace {

void verify(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("a planned schedule breaks the rule that ") + claim);
}

}  // namespace

/// 1-factors keep a word's copies on different links, so distinct times for each letter rule out conflicts.
AllToAll::AllToAll(const Topology& topology, const ScheduleParams& params)
    : graph_(topology),
      search_steps_(params.search_steps),
      plan_(plan_schedule(graph_, params)),
      makespan_(makespan_of(plan_.words)) {
  verify(!timing_flaw(plan_.words), "times rise and never clash");
  if (plan_.factors.empty()) {
    verify_paths();
  } else {
    verify(plan_.factors == graph_.factors() && all_one_to_one(plan_.factors),
           "1-factors share out the links");
    index_words();
  }
}

void AllToAll::index_words() {
  constexpr std::uint16_t kUnreached = 0xffff;
  const RouterId routers = graph_.routers();
  verify(plan_.words.size() + 1 == routers, "each other router has a word");
  word_of_pair_.assign(routers * routers, kUnreached);
  for (std::size_t word = 0; word < plan_.words.size(); ++word) {
    RouterMap ends = id_range(0, routers);
    for (const unsigned letter : plan_.words[word].letters)
      for (RouterId& end : ends) end = plan_.factors[letter][end];
    for (RouterId origin = 0; origin < routers; ++origin) {
      std::uint16_t& entry = word_of_pair_[origin * routers + ends[origin]];
      verify(entry == kUnreached && ends[origin] != origin, "the words span");
      entry = static_cast<std::uint16_t>(word);
    }
  }
}

void AllToAll::verify_paths() const {
  for (unsigned pair = 0; pair < graph_.routers() * graph_.routers(); ++pair) {
    RouterId here = pair / graph_.routers();
    for (const unsigned link : plan_.words.at(pair).letters) {
      verify(graph_.tail(link).router == here, "a path is unbroken");
      here = graph_.head(link);
    }
    verify(here == pair % graph_.routers(), "a path arrives");
  }
}

std::vector<Transfer> AllToAll::path(RouterId origin, RouterId destination) const {
  const bool factored = !plan_.factors.empty();
  const unsigned pair = origin * graph_.routers() + destination;
  const Word& word = plan_.words[factored ? word_of_pair_[pair] : pair];
  std::vector<Transfer> transfers;
  transfers.reserve(word.letters.size());
  RouterId here = origin;
  for (std::size_t at = 0; at < word.letters.size(); ++at) {
    const unsigned link = factored ? graph_.link(here, word.letters[at]) : word.letters[at];
    transfers.push_back({word.times[at], graph_.tail(link)});
    here = graph_.head(link);
  }
  return transfers;
}

Symmetry AllToAll::symmetry() const {
  if (plan_.factors.empty()) return {vertex_transitivity(graph_, search_steps_)};
  const bool preserving = neighbourhood_preserving(graph_, plan_.factors, plan_.words);
  return {preserving ? Transitivity{true, "the words give an automorphism from router 0 to every other"}
                     : vertex_transitivity(graph_, search_steps_),
          tree_like(plan_.words), preserving};
}

}  // namespace flitwave
