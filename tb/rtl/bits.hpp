// The value of a wide port. Its bytes lie as Verilator keeps them, lowest first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace flitwave {

class Bits {
 public:
  explicit Bits(unsigned width = 0) : words_((width + 63) / 64 + 1) {}  // a spare word lets a field overhang

  /// A field has at most 64 bits.
  std::uint64_t get(unsigned at, unsigned width) const {
    const __uint128_t both = __uint128_t{words_[at / 64 + 1]} << 64U | words_[at / 64];
    return static_cast<std::uint64_t>(both >> at % 64 & mask(width));
  }

  void set(unsigned at, unsigned width, std::uint64_t value) {
    if (width == 0) return;
    const __uint128_t changes = (__uint128_t{get(at, width) ^ value} & mask(width)) << at % 64;
    words_[at / 64] ^= static_cast<std::uint64_t>(changes);
    words_[at / 64 + 1] ^= static_cast<std::uint64_t>(changes >> 64U);
  }

  /// These two take a field of any width.
  bool same(const Bits& other, unsigned at, unsigned width) const {
    for (unsigned done = 0; done < width; done += 64) {
      const unsigned part = std::min(width - done, 64U);
      if (get(at + done, part) != other.get(at + done, part)) return false;
    }
    return true;
  }

  std::string hex(unsigned at, unsigned width) const {
    std::string digits;
    for (unsigned done = 0; done < width; done += 4)
      digits += fmt::format("{:x}", get(at + done, std::min(width - done, 4U)));
    return {digits.rbegin(), digits.rend()};
  }

  void clear() { std::ranges::fill(words_, 0); }
  std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(words_)); }
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words_)); }

 private:
  static __uint128_t mask(unsigned width) { return (__uint128_t{1} << width) - 1; }

  std::vector<std::uint64_t> words_;
};

}  // namespace flitwave
