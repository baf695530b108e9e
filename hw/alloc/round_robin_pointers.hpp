// Direct access to a separable allocator's round-robin pointers. The VC and switch allocators use it to grant
// uncontended requests without calling the allocator, while its arbiters still move as they would have.
#pragma once

#include <cstdint>

#include "flitwave/hw/alloc/arbiters.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

struct RoundRobinPointers {
  Rank* of_input = nullptr;
  Rank* of_output = nullptr;

  explicit operator bool() const { return of_input != nullptr; }

  void grant(unsigned input, unsigned output) const {
    of_input[input] = static_cast<Rank>(output + 1);
    of_output[output] = static_cast<Rank>(input + 1);
  }

  /// The winning i among outputs `base` + i, for each bit i of a mask.
  unsigned pick_output(unsigned input, unsigned base, std::uint64_t outputs) const {
    const unsigned pointer = of_input[input] - base;
    const unsigned first = value_if(pointer < 64, pointer);
    return (first + lowest_bit(std::rotr(outputs, static_cast<int>(first)))) % 64;
  }
};

}  // namespace flitwave
