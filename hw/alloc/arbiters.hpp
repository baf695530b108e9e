// Banks of arbiters. An arbiter ranks its requesters, and the lowest rank among those asking wins; `grant`
// then updates its state. Ranking, rather than scanning, makes the cost follow the requests, not the radix.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/core/named.hpp"

namespace flitwave {

/// `age` serves the oldest packet first, and is round-robin among equals.
enum class ArbiterKind : std::uint8_t { round_robin, matrix, age };
inline constexpr std::array<Named<ArbiterKind>, 3> kArbiters{
    {{"round_robin", ArbiterKind::round_robin}, {"matrix", ArbiterKind::matrix}, {"age", ArbiterKind::age}}};

using Rank = std::uint16_t;

/// The requester after the latest winner comes first.
class RoundRobinArbiters {
 public:
  RoundRobinArbiters(unsigned arbiters, unsigned /*requesters*/) : first_(arbiters) {}

  /// Those before the pointer wrap around to the highest ranks, still in order.
  Rank rank(unsigned arbiter, unsigned requester) const {
    return static_cast<Rank>(requester - first_[arbiter]);
  }

  void grant(unsigned arbiter, unsigned requester) { first_[arbiter] = static_cast<Rank>(requester + 1); }
  void reset() { std::ranges::fill(first_, 0); }
  Rank* pointers() { return first_.data(); }

 private:
  std::vector<Rank> first_;
};

/// The least recently served requester comes first. A priority matrix always encodes a total order, so the
/// order is stored instead. At reset the highest requester leads.
class MatrixArbiters {
 public:
  MatrixArbiters(unsigned arbiters, unsigned requesters)
      : requesters_(requesters), ranks_(std::size_t{arbiters} * requesters) {
    reset();
  }

  Rank rank(unsigned arbiter, unsigned requester) const { return ranks_[arbiter * requesters_ + requester]; }

  static Rank* pointers() { return nullptr; }

  void grant(unsigned arbiter, unsigned requester) {
    Rank* const ranks = &ranks_[arbiter * requesters_];
    const Rank served = ranks[requester];
    for (std::size_t other = 0; other < requesters_; ++other) ranks[other] -= ranks[other] > served ? 1 : 0;
    ranks[requester] = static_cast<Rank>(requesters_ - 1);
  }

  void reset() {
    for (std::size_t at = 0; at < ranks_.size(); ++at)
      ranks_[at] = static_cast<Rank>(requesters_ - 1 - at % requesters_);
  }

 private:
  std::size_t requesters_;
  std::vector<Rank> ranks_;
};

}  // namespace flitwave
