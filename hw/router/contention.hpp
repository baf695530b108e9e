#pragma once

#include <cstdint>

#include "flitwave/models/core/bits.hpp"

namespace flitwave {

/// Notices ports that two bids share. Ports 32 apart look alike, which only costs a needless arbitration.
class Contention {
 public:
  static constexpr std::uint64_t bits_of(unsigned input, unsigned output) {
    return bit(input % 32) | bit(32 + output % 32);
  }

  void add(std::uint64_t port_bits) {
    twice_ |= once_ & port_bits;
    once_ |= port_bits;
  }

  bool any() const { return twice_ != 0; }
  bool at_inputs() const { return twice_ << 32U != 0; }
  bool at_outputs() const { return twice_ >> 32U != 0; }

 private:
  std::uint64_t once_ = 0;
  std::uint64_t twice_ = 0;
};

}  // namespace flitwave
