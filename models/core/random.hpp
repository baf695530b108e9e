// Random streams that give the same draws with every compiler and standard library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// SplitMix64's finaliser: a bijection in which every input bit affects every output bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// Each purpose has its own streams, so that a change to one leaves the draws of the others alone.
/// The numbers are part of every stored fingerprint.
enum class Purpose : std::uint8_t {
  arrivals = 1,
  destinations = 2,
  lengths = 3,
  permutation = 4,
  routing = 5,
  wiring = 6,
  link_faults = 7,
  router_faults = 8,
  payload = 9,
  dispersal = 10,
  placement = 11
};

/// A SplitMix64 stream: eight bytes of state, so every router and source can own some.
class Random {
 public:
  Random(std::uint64_t seed, Purpose purpose, std::uint64_t component)
      : state_(mix(mix(mix(seed + kGolden) + static_cast<std::uint64_t>(purpose)) + component)) {}

  std::uint64_t next() { return mix(state_ += kGolden); }

  /// Uniform in 0 .. bound-1, to one part in 2^32.
  std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>((static_cast<__uint128_t>(next()) * bound) >> 64U);
  }

  /// Uniform in [0, 1).
  double unit() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

 private:
  static constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15U;
  std::uint64_t state_;
};

/// The number of tosses up to and including a coin's first success, in one draw.
class Geometric {
 public:
  /// Stands for "never", yet leaves room to be added to a cycle.
  static constexpr Cycle kLongest = Cycle{1} << 60U;

  explicit Geometric(double chance) : chance_(chance), scale_(1 / std::log1p(-std::min(chance, 1.0))) {}

  Cycle operator()(Random& random) const {
    if (chance_ <= 0) return kLongest;
    const double failures = std::log(1 - random.unit()) * scale_;
    return failures < static_cast<double>(kLongest) ? 1 + static_cast<Cycle>(failures) : kLongest;
  }

 private:
  double chance_;
  double scale_;
};

}  // namespace flitwave
