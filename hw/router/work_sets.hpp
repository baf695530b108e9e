#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "flitwave/models/core/bits.hpp"

namespace flitwave {

/// One VC of one port, numbered port * vcs + vc.
using VcIndex = std::uint16_t;

enum class VcState : std::uint8_t { idle, routed, active };

/// What the caller knows of the number of VCs. Most routers have no more than fit in a word.
enum class Width : std::uint8_t { one_word, any };

/// For each state, the VCs in it that hold a flit, as bit masks of any width: a stage never polls idle VCs.
class WorkSets {
 public:
  explicit WorkSets(unsigned size)
      : last_word_((std::max(size, 1U) - 1) / 64),
        words_(last_word_ == 0 ? &only_word_ : new Word[last_word_ + 1]) {}
  WorkSets(const WorkSets&) = delete;
  WorkSets& operator=(const WorkSets&) = delete;
  ~WorkSets() {
    if (words_ != &only_word_) delete[] words_;
  }

  Width width() const { return last_word_ == 0 ? Width::one_word : Width::any; }

  template <Width kWidth = Width::any>
  void insert(std::size_t index, VcState state) {
    word<kWidth>(index / 64).of(state) |= bit(index % 64);
  }

  /// A VC that `rests` is passed over for the rest of this cycle.
  void move(std::size_t index, VcState from, VcState to, bool rests) {
    Word& both = words_[index / 64];
    both.of(from) &= ~bit(index % 64);
    both.of(to) |= bit(index % 64);
    if (rests) both.resting |= bit(index % 64);
  }

  /// The same for one that may have no flit left.
  template <Width kWidth = Width::any>
  void move_or_erase(std::size_t index, VcState from, VcState to, bool holds_flit) {
    Word& both = word<kWidth>(index / 64);
    both.of(from) &= ~bit(index % 64);
    both.of(to) |= std::uint64_t{holds_flit} << index % 64;
  }

  /// In ascending order. `visit` may move the index that it is given.
  template <Width kWidth = Width::any, class Visit>
  void for_each(VcState state, Visit visit) const {
    for (std::size_t at = 0; at <= last_word<kWidth>(); ++at) {
      Word& each = word<kWidth>(at);
      for_each_bit(each.of(state) & ~each.resting, [&](unsigned offset) { visit(64 * at + offset); });
    }
  }

  bool empty() const {
    return std::all_of(words_, words_ + last_word_ + 1, [](const Word& word) { return word.any() == 0; });
  }

  /// Ends every rest, and returns whether any VC holds a flit.
  template <Width kWidth = Width::any>
  bool end_cycle() {
    std::uint64_t any = 0;
    for (std::size_t at = 0; at <= last_word<kWidth>(); ++at) {
      word<kWidth>(at).resting = 0;
      any |= word<kWidth>(at).any();
    }
    return any != 0;
  }

  /// Those that hold a flit, if there are no more than 64 VCs.
  std::uint64_t few() const { return only_word_.any(); }

  void clear() { std::fill_n(words_, last_word_ + 1, Word{}); }

 private:
  struct Word {
    std::array<std::uint64_t, 3> by_state{};
    std::uint64_t resting = 0;

    std::uint64_t& of(VcState state) { return by_state[static_cast<std::size_t>(state)]; }
    std::uint64_t any() const { return by_state[0] | by_state[1] | by_state[2]; }
  };

  template <Width kWidth>
  std::size_t last_word() const {
    return kWidth == Width::one_word ? 0 : last_word_;
  }

  template <Width kWidth>
  Word& word(std::size_t at) const {
    return kWidth == Width::one_word ? only_word_ : words_[at];
  }

  mutable Word only_word_;
  unsigned last_word_;
  Word* words_;
};

}  // namespace flitwave
