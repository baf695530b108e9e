// Gives times to the letters of words.
#include <algorithm>
#include <numeric>
#include <queue>

#include "flitwave/models/schedule/search.hpp"

namespace flitwave {
namespace {

std::vector<unsigned> letter_uses(const Words& words) {
  std::vector<unsigned> uses;
  for (const Word& word : words) {
    for (const unsigned letter : word.letters) {
      if (letter >= uses.size()) uses.resize(letter + 1);
      ++uses[letter];
    }
  }
  return uses;
}

constexpr unsigned kNoWord = ~0U;

/// The word that has each factor at each time.
using Holders = std::vector<std::vector<unsigned>>;

/// Frees `time` in a word by exchanging it with one that the word lacks, along an alternating path.
void vacate(Words& words, Holders& holders, unsigned word, unsigned time) {
  const auto place = [&](unsigned sought) {
    return static_cast<std::size_t>(std::ranges::find(words[word].times, sought) - words[word].times.begin());
  };
  std::size_t at = place(time);
  if (at == words[word].times.size()) return;
  std::vector<bool> taken(words[word].times.size() + 1);
  for (const unsigned used : words[word].times)
    if (used < taken.size()) taken[used] = true;
  unsigned spare = 1;
  while (taken[spare]) ++spare;
  while (at < words[word].times.size()) {
    words[word].times[at] = spare;
    std::vector<unsigned>& holder = holders[words[word].letters[at]];
    std::swap(holder[time], holder[spare]);
    word = holder[time];
    if (word == kNoWord) return;
    at = place(time);
    words[word].times[place(spare)] = time;
  }
}

/// List scheduling. On entry a letter's time is its urgency; at each step, each letter serves the most urgent
/// word that waits for it.
void serve_by_urgency(Words& words, std::size_t alphabet) {
  std::vector<std::priority_queue<std::pair<unsigned, unsigned>>> waiting(alphabet);
  std::vector<unsigned> done(words.size());
  std::vector<unsigned> moving = id_range(0, words.size());
  std::vector<unsigned> wanted;
  for (unsigned time = 1; !moving.empty() || !wanted.empty(); ++time) {
    for (const unsigned word : moving) {
      if (done[word] == words[word].letters.size()) continue;
      const unsigned letter = words[word].letters[done[word]];
      if (waiting[letter].empty()) wanted.push_back(letter);
      waiting[letter].emplace(words[word].times[done[word]], word);
    }
    moving.clear();
    for (const unsigned letter : wanted) {
      const unsigned word = waiting[letter].top().second;
      waiting[letter].pop();
      words[word].times[done[word]++] = time;
      moving.push_back(word);
    }
    std::erase_if(wanted, [&](unsigned letter) { return waiting[letter].empty(); });
  }
}

/// Urgency is the letters that remain, and a random part worth up to `noise` letters.
void draw_urgencies(Words& words, unsigned noise, Random& random) {
  constexpr unsigned kPerLetter = 16;
  for (Word& word : words) {
    word.times.clear();
    for (std::size_t left = word.letters.size(); left > 0; --left)
      word.times.push_back(static_cast<unsigned>(left) * kPerLetter + random.below(noise * kPerLetter));
  }
}

/// Schedules the words backwards, latest letters first, and then forwards likewise, which closes gaps.
void justify(Words& words, std::size_t alphabet) {
  for (int pass = 0; pass < 2; ++pass) {
    for (Word& word : words) {
      std::ranges::reverse(word.letters);
      std::ranges::reverse(word.times);
    }
    serve_by_urgency(words, alphabet);
  }
}

}  // namespace

unsigned makespan_of(const Words& words) {
  unsigned last = 0;
  for (const Word& word : words)
    for (const unsigned time : word.times) last = std::max(last, time);
  return last;
}

unsigned least_makespan(const Words& words) {
  unsigned least = std::ranges::max(letter_uses(words));
  for (const Word& word : words) least = std::max(least, static_cast<unsigned>(word.letters.size()));
  return least;
}

/// Kőnig's edge colouring of the bipartite multigraph of words and factors, with times as colours.
void time_in_any_order(Words& words) {
  std::vector<std::vector<std::pair<unsigned, unsigned>>> places(letter_uses(words).size());
  for (unsigned word = 0; word < words.size(); ++word) {
    words[word].times.assign(words[word].letters.size(), 0);
    for (unsigned at = 0; at < words[word].letters.size(); ++at)
      places[words[word].letters[at]].emplace_back(word, at);
  }
  Holders holders(places.size(), std::vector<unsigned>(least_makespan(words) + 1, kNoWord));
  for (unsigned factor = 0; factor < places.size(); ++factor) {
    unsigned time = 0;
    for (const auto& [word, at] : places[factor]) {
      vacate(words, holders, word, ++time);
      words[word].times[at] = time;
      holders[factor][time] = word;
    }
  }
  for (Word& word : words) word = {};
  for (unsigned time = 1; time < holders[0].size(); ++time) {
    for (unsigned factor = 0; factor < holders.size(); ++factor) {
      if (holders[factor][time] == kNoWord) continue;
      words[holders[factor][time]].letters.push_back(factor);
      words[holders[factor][time]].times.push_back(time);
    }
  }
}

void time_in_order(Words& words, Budget& budget) {
  constexpr unsigned kMostTries = 64;
  constexpr unsigned kTriesPerDraw = 4;
  constexpr std::uint64_t kStepsPerLetter = 32;
  const std::vector<unsigned> uses = letter_uses(words);
  const unsigned least = least_makespan(words);
  const std::uint64_t letters = std::accumulate(uses.begin(), uses.end(), std::uint64_t{0});
  Random random = search_random();
  Words trial = words;
  unsigned best = ~0U;
  for (unsigned tries = 0; tries < kMostTries && best > least; ++tries) {
    if (!budget.spend(letters * kStepsPerLetter) && tries > 0) break;
    if (tries % kTriesPerDraw == 0) {
      draw_urgencies(trial, 1 + tries / kTriesPerDraw, random);
      serve_by_urgency(trial, uses.size());
    } else {
      justify(trial, uses.size());
    }
    if (makespan_of(trial) >= best) continue;
    best = makespan_of(trial);
    words = trial;
  }
}

}  // namespace flitwave
