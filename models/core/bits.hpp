// Helpers for 64-bit masks.
#pragma once

#include <bit>
#include <cstdint>

namespace flitwave {

constexpr std::uint64_t bit(unsigned index) { return std::uint64_t{1} << index; }

/// The mask of bits first .. end-1.
constexpr std::uint64_t bit_range(unsigned first, unsigned end) {
  return first == end ? 0 : (~std::uint64_t{0} >> (64 - (end - first))) << first;
}

constexpr unsigned lowest_bit(std::uint64_t mask) { return static_cast<unsigned>(std::countr_zero(mask)); }
constexpr unsigned highest_bit(std::uint64_t mask) {
  return 63U - static_cast<unsigned>(std::countl_zero(mask));
}

/// The first set bit from `start` on, wrapping around. The mask must not be empty.
constexpr unsigned first_bit_from(std::uint64_t mask, unsigned start) {
  return (start + lowest_bit(std::rotr(mask, static_cast<int>(start)))) % 64;
}

/// `condition ? value : 0` without a branch, for conditions that no predictor can learn.
template <class Unsigned>
constexpr Unsigned value_if(bool condition, Unsigned value) {
  return value & (0 - Unsigned{condition});
}

/// Calls `visit` with the index of each set bit, lowest first.
template <class Visit>
constexpr void for_each_bit(std::uint64_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(lowest_bit(mask));
}

}  // namespace flitwave
