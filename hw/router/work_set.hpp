#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flitwave/models/core/bits.hpp"

namespace flitwave {

/// One VC of one port, numbered port * vcs + vc.
using VcIndex = std::uint16_t;

/// The VCs that have work for a stage, as a bit mask of any width, so that a stage never polls idle VCs.
class WorkSet {
 public:
  explicit WorkSet(unsigned size) : more_((std::max(size, 1U) - 1) / 64) {}

  void insert(VcIndex index) { word_of(index) |= bit(index % 64U); }
  void erase(VcIndex index) { word_of(index) &= ~bit(index % 64U); }

  void clear() {
    first_ = 0;
    std::ranges::fill(more_, 0);
  }

  /// In ascending order. `visit` may erase the index that it is given.
  template <class Visit>
  void for_each(Visit visit) const {
    const std::uint64_t* next = more_.data();
    const std::uint64_t* const end = next + more_.size();
    std::uint64_t word = first_;
    for (unsigned base = 0;; base += 64, word = *next++) {
      for_each_bit(word, [&](unsigned offset) { visit(static_cast<VcIndex>(base + offset)); });
      if (next == end) return;
    }
  }

 private:
  std::uint64_t& word_of(VcIndex index) { return index < 64 ? first_ : more_[index / 64U - 1]; }

  std::uint64_t first_ = 0;  // most routers need no more, and are spared a cache miss
  std::vector<std::uint64_t> more_;
};

}  // namespace flitwave
