// A branch-and-bound search for spanning words over any 1-factors.
#include <algorithm>
#include <numeric>
#include <set>

#include "flitwave/models/schedule/search.hpp"

namespace flitwave {
namespace {

struct Spelling {
  std::vector<unsigned> letters;
  RouterMap ends;
};

/// Lists words, shortest first. Of words with the same letters and the same ends, only one is kept.
std::vector<Spelling> spell_words(const Factors& factors, unsigned longest, Budget& budget) {
  constexpr std::size_t kMostEnds = std::size_t{1} << 21U;
  constexpr std::size_t kStepsPerWord = 128;
  const std::size_t routers = factors[0].size();
  std::vector<Spelling> all{{{}, id_range(0, routers)}};
  std::set<std::pair<std::vector<unsigned>, RouterMap>> seen;
  for (std::size_t done = 0; done < all.size() && all[done].letters.size() < longest; ++done) {
    for (unsigned factor = 0; factor < factors.size(); ++factor) {
      if (!budget.spend(routers + kStepsPerWord) || all.size() * routers > kMostEnds) return all;
      Spelling longer = all[done];
      longer.letters.push_back(factor);
      for (RouterId& end : longer.ends) end = factors[factor][end];
      std::vector<unsigned> sorted = longer.letters;
      std::ranges::sort(sorted);
      if (seen.emplace(std::move(sorted), longer.ends).second) all.push_back(std::move(longer));
    }
  }
  return all;
}

/// Words span if no two of them, the empty one included, agree at any router.
class WordSearch {
 public:
  /// For each router not yet reached from router 0, the words to it that are still possible, shortest first.
  using Options = std::vector<std::vector<const Spelling*>>;

  WordSearch(std::size_t degree, unsigned to_beat, Budget& budget)
      : uses_(degree), to_beat_(to_beat), budget_(budget) {}

  /// Adds a word, which is one of options[taken], and tries every way to go on.
  void choose(const Spelling& word, const Options& options, std::size_t taken) {
    for (const unsigned letter : word.letters) ++uses_[letter];
    if (!word.letters.empty()) chosen_.push_back({word.letters});
    if (Options rest; std::ranges::max(uses_) < to_beat_ && narrow(word, options, taken, rest)) branch(rest);
    if (!word.letters.empty()) chosen_.pop_back();
    for (const unsigned letter : word.letters) --uses_[letter];
  }

  const Words& best() const { return best_; }

 private:
  bool apart(const Spelling& a, const Spelling& b) {
    const auto agreement = std::ranges::mismatch(a.ends, b.ends, std::not_equal_to()).in1;
    budget_.spend(4 + agreement - a.ends.begin());
    return agreement == a.ends.end();
  }

  /// Fills `rest` with the options that can go with `word`. Returns false if they cannot beat the best.
  bool narrow(const Spelling& word, const Options& options, std::size_t taken, Options& rest) {
    std::uint64_t letters = std::accumulate(uses_.begin(), uses_.end(), std::uint64_t{0});
    for (std::size_t at = 0; at < options.size(); ++at) {
      if (at == taken) continue;
      rest.emplace_back();
      for (const Spelling* other : options[at])
        if (apart(word, *other)) rest.back().push_back(other);
      if (rest.back().empty() || !budget_.spend(16)) return false;
      letters += rest.back().front()->letters.size();
    }
    return letters <= (to_beat_ - std::uint64_t{1}) * uses_.size();
  }

  void branch(const Options& options) {
    if (options.empty()) {
      Words timed = chosen_;
      time_in_order(timed, budget_);
      if (makespan_of(timed) >= to_beat_) return;
      to_beat_ = makespan_of(timed);
      best_ = std::move(timed);
      return;
    }
    const auto fewest = std::ranges::min_element(options, {}, [](const auto& words) { return words.size(); });
    for (const Spelling* word : *fewest)
      if (budget_.spend(uses_.size())) choose(*word, options, fewest - options.begin());
  }

  std::vector<unsigned> uses_;
  unsigned to_beat_;
  Budget& budget_;
  Words chosen_;
  Words best_;
};

}  // namespace

Words search_words(const Factors& factors, unsigned longest, unsigned to_beat, Budget& budget) {
  std::set<RouterId> neighbours;
  for (const RouterMap& factor : factors) neighbours.insert(factor[0]);
  if (neighbours.size() < factors.size()) neighbours.clear();
  const std::vector<Spelling> words = spell_words(factors, longest, budget);
  WordSearch::Options options(factors[0].size());
  for (const Spelling& word : words)
    if (word.letters.size() == 1 || !neighbours.contains(word.ends[0]))
      options[word.ends[0]].push_back(&word);
  WordSearch search(factors.size(), to_beat, budget);
  search.choose(words[0], options, 0);
  return search.best();
}

}  // namespace flitwave
