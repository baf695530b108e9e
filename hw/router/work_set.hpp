#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "flitwave/models/core/bits.hpp"

namespace flitwave {

/// One VC of one port, numbered port * vcs + vc.
using VcIndex = std::uint16_t;

/// The VCs that have work for a stage, as a bit mask of any width, so that a stage never polls idle VCs.
class WorkSet {
 public:
  explicit WorkSet(unsigned size)
      : more_words_((std::max(size, 1U) - 1) / 64),
        more_(more_words_ == 0 ? nullptr : std::make_unique<std::uint64_t[]>(more_words_)) {}

  /// Exact for up to 64 VCs, and otherwise false.
  bool surely_empty() const { return (first_ | more_words_) == 0; }

  /// Conditions are arguments rather than branches, because no predictor can learn them.
  void insert(VcIndex index, bool only_if = true) {
    word_of(index) |= std::uint64_t{only_if} << (index % 64U);
  }
  void erase(VcIndex index, bool only_if = true) {
    word_of(index) &= ~(std::uint64_t{only_if} << (index % 64U));
  }

  void clear() {
    first_ = 0;
    std::fill_n(more_.get(), more_words_, 0);
  }

  /// In ascending order. `visit` may erase the index that it is given.
  template <class Visit>
  void for_each(Visit visit) const {
    std::uint64_t word = first_;
    for (unsigned next = 0;; word = more_[next++]) {
      for_each_bit(word, [&](unsigned offset) { visit(static_cast<VcIndex>(64 * next + offset)); });
      if (next == more_words_) [[likely]] {
        return;
      }
    }
  }

 private:
  std::uint64_t& word_of(VcIndex index) { return index < 64 ? first_ : more_[index / 64U - 1]; }

  std::uint64_t first_ = 0;  // most routers need no more, and are spared a cache miss
  unsigned more_words_;
  std::unique_ptr<std::uint64_t[]> more_;
};

}  // namespace flitwave
