#pragma once

#include <algorithm>
#include <cstdint>

#include "flitwave/models/core/bits.hpp"

namespace flitwave {

/// One VC of one port, numbered port * vcs + vc.
using VcIndex = std::uint16_t;

/// The VCs that have work for a stage, as a bit mask of any width, so that a stage never polls idle VCs.
class WorkSet {
 public:
  explicit WorkSet(unsigned size)
      : words_(size <= 64 ? &only_word_ : new std::uint64_t[(size + 63) / 64]()),
        last_word_((std::max(size, 1U) - 1) / 64) {}
  WorkSet(const WorkSet&) = delete;
  WorkSet& operator=(const WorkSet&) = delete;
  ~WorkSet() {
    if (words_ != &only_word_) delete[] words_;
  }

  /// Exact for up to 64 VCs, and otherwise false.
  bool surely_empty() const { return (only_word_ | last_word_) == 0; }

  /// The lowest and the highest of the first 64, or 0.
  std::size_t lowest() const { return lowest_bit(only_word_) % 64; }
  std::size_t highest() const { return highest_bit(only_word_ | 1U); }

  void insert(std::size_t index) { words_[index / 64] |= bit(index % 64); }
  void erase(std::size_t index) { words_[index / 64] &= ~bit(index % 64); }
  void clear() { std::fill_n(words_, last_word_ + 1, 0); }

  /// In ascending order. `visit` may erase the index that it is given.
  template <class Visit>
  void for_each(Visit visit) const {
    std::size_t word = 0;
    do {
      for_each_bit(words_[word], [&](unsigned offset) { visit(static_cast<VcIndex>(64 * word + offset)); });
    } while (word++ < last_word_);
  }

 private:
  std::uint64_t only_word_ = 0;  // most routers need no more, and are spared a cache miss
  std::uint64_t* words_;
  std::size_t last_word_;
};

}  // namespace flitwave
