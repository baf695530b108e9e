#pragma once

#include <algorithm>
#include <cstdint>

#include "flitwave/hw/router/input_vc.hpp"
#include "flitwave/models/core/bits.hpp"

namespace flitwave {

/// Whether an active VC can send: not now; now; or until it has spent its last credit.
enum class Readiness : std::uint8_t { blocked, this_cycle, certain };

/// What the caller knows of the number of VCs. Most routers have no more than fit in a word.
enum class Width : std::uint8_t { one_word, any };

/// The VCs that wait for each stage, as bit masks of any width, so that a stage never polls the others.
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
  void flit_came(std::size_t index) {
    word<kWidth>(index / 64).occupied |= bit(index % 64);
  }

  /// A VC that `rests` is passed over for the rest of this cycle.
  template <Width kWidth = Width::any>
  void got_route(std::size_t index, bool rests) {
    Word& sets = word<kWidth>(index / 64);
    sets.routed |= bit(index % 64);
    if (rests) sets.resting |= bit(index % 64);
  }

  template <Width kWidth = Width::any>
  void got_output_vc(std::size_t index, bool rests) {
    Word& sets = word<kWidth>(index / 64);
    sets.routed ^= bit(index % 64);
    sets.active |= bit(index % 64);
    if (rests) sets.resting |= bit(index % 64);
  }

  template <Width kWidth = Width::any>
  void flit_left(std::size_t index, bool was_last, bool was_tail) {
    Word& sets = word<kWidth>(index / 64);
    sets.occupied ^= std::uint64_t{was_last} << index % 64;
    sets.active ^= std::uint64_t{was_tail} << index % 64;
  }

  /// A VC that may lack a credit, or be inside a stage, must be in doubt.
  template <Width kWidth = Width::any>
  void doubt_if(std::size_t index, bool in_doubt) {
    word<kWidth>(index / 64).doubtful |= std::uint64_t{in_doubt} << index % 64;
  }

  /// Visits the active VCs that can send. Only those in doubt are put to `examine`, which returns a
  /// Readiness.
  template <Width kWidth = Width::any, class Examine, class Visit>
  void for_each_sender(Examine examine, Visit visit) {
    for (std::size_t at = 0; at <= last_word<kWidth>(); ++at) {
      Word& sets = word<kWidth>(at);
      std::uint64_t senders = sets.waiting(VcState::active);
      if ((senders & sets.doubtful) != 0) [[unlikely]] {
        for_each_bit(senders & sets.doubtful, [&](unsigned offset) {
          const Readiness found = examine(64 * at + offset);
          senders ^= std::uint64_t{found == Readiness::blocked} << offset;
          sets.doubtful ^= std::uint64_t{found == Readiness::certain} << offset;
        });
      }
      for_each_bit(senders, [&](unsigned offset) { visit(64 * at + offset); });
    }
  }

  /// Visits the VCs that wait in a state, in ascending order. `visit` may move its own to the next.
  template <Width kWidth = Width::any, class Visit>
  void for_each(VcState state, Visit visit) const {
    for (std::size_t at = 0; at <= last_word<kWidth>(); ++at)
      for_each_bit(word<kWidth>(at).waiting(state), [&](unsigned offset) { visit(64 * at + offset); });
  }

  /// Whether for_each would visit any.
  template <Width kWidth = Width::any>
  bool any(VcState state) const {
    std::uint64_t members = 0;
    for (std::size_t at = 0; at <= last_word<kWidth>(); ++at) members |= word<kWidth>(at).waiting(state);
    return members != 0;
  }

  /// Whether it might visit more than one.
  template <Width kWidth = Width::any>
  bool several(VcState state) const {
    const std::uint64_t first = word<kWidth>(0).waiting(state);
    return last_word<kWidth>() > 0 || (first & (first - 1)) != 0;
  }

  bool empty() const {
    return std::all_of(words_, words_ + last_word_ + 1, [](const Word& word) { return word.occupied == 0; });
  }

  /// Ends every rest, and returns whether any VC holds a flit.
  template <Width kWidth = Width::any>
  bool end_cycle() {
    std::uint64_t occupied = 0;
    for (std::size_t at = 0; at <= last_word<kWidth>(); ++at) {
      word<kWidth>(at).resting = 0;
      occupied |= word<kWidth>(at).occupied;
    }
    return occupied != 0;
  }

  /// Those that hold a flit, if there are no more than 64 VCs.
  std::uint64_t few() const { return only_word_.occupied; }

  void clear() { std::fill_n(words_, last_word_ + 1, Word{}); }

 private:
  struct Word {
    std::uint64_t occupied = 0;
    std::uint64_t routed = 0;
    std::uint64_t active = 0;
    std::uint64_t resting = 0;
    std::uint64_t doubtful = 0;

    std::uint64_t waiting(VcState state) const {
      if (state == VcState::idle) return occupied & ~(routed | active);
      return (state == VcState::routed ? routed : active & occupied) & ~resting;
    }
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
