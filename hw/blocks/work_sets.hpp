// The input VCs that wait for each stage, as bit masks, so that a stage visits only those that have work.
// They repeat what each VC's own state says, and are private to InputBuffers, which keeps the two in step.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/models/core/bits.hpp"

namespace flitwave {

template <Width kWidth>
class WorkSets {
 public:
  /// The masks of 64 consecutive VCs.
  struct Word {
    std::uint64_t occupied = 0;
    std::uint64_t routed = 0;
    std::uint64_t active = 0;
    std::uint64_t skip_this_cycle = 0;  // those that have just entered a stage, or cannot send
    std::uint64_t recheck = 0;          // active ones that may lack a credit, or be inside a longer stage

    /// The VCs that wait, in a state, for the stage that leaves it.
    std::uint64_t waiting(VcState state) const {
      if (state == VcState::idle) return occupied & ~(routed | active);
      return (state == VcState::routed ? routed : active & occupied) & ~skip_this_cycle;
    }
  };

  explicit WorkSets(unsigned vcs) {
    if constexpr (!kOneWord) words_.resize(vcs / 64 + (vcs % 64 != 0 ? 1 : 0));
  }

  Word& word_of(std::size_t index) { return words_[kOneWord ? 0 : index / 64]; }

  /// Calls visit(Word&, first), where `first` is the index of the word's lowest VC.
  void for_each_word(auto visit) {
    for (std::size_t at = 0; at < words_.size(); ++at) visit(words_[at], 64 * at);
  }

  /// Visits the indices of the VCs that wait in a state, in ascending order.
  void for_each(VcState state, auto visit) const {
    for (std::size_t at = 0; at < words_.size(); ++at)
      for_each_bit(words_[at].waiting(state), [&](unsigned offset) { visit(64 * at + offset); });
  }

  bool any(VcState state) const {
    std::uint64_t members = 0;
    for (const Word& word : words_) members |= word.waiting(state);
    return members != 0;
  }

  /// False only if at most one VC waits in the state.
  bool maybe_several(VcState state) const {
    const std::uint64_t first = words_[0].waiting(state);
    return !kOneWord || (first & (first - 1)) != 0;
  }

  std::uint64_t first_occupied_mask() const { return words_[0].occupied; }
  void clear() { std::ranges::fill(words_, Word{}); }

 private:
  static constexpr bool kOneWord = kWidth == Width::one_word;

  std::conditional_t<kOneWord, std::array<Word, 1>, std::vector<Word>> words_;
};

}  // namespace flitwave
