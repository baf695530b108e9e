// Direct access to a separable allocator's round-robin pointers. The VC and switch allocators use it to grant
// uncontended requests without calling the allocator, while its arbiters still move as they would have.
#pragma once

#include <cstdint>

#include "flitwave/hw/alloc/allocator.hpp"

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
    return first_bit_from(outputs, value_if(pointer < 64, pointer));
  }
};

class SeparableAllocator : public Allocator {
 public:
  virtual RoundRobinPointers pointers() = 0;
};

/// Null unless the allocator is separable and its arbiters rotate, as `round_robin` and `age` ones do.
inline RoundRobinPointers pointers_of(Allocator& allocator) {
  auto* const separable = dynamic_cast<SeparableAllocator*>(&allocator);
  return separable == nullptr ? RoundRobinPointers{} : separable->pointers();
}

}  // namespace flitwave
