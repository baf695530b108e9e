#pragma once

#include <cstddef>
#include <memory>

namespace flitwave {

/// An array whose owner knows its size. It is one pointer wide where a vector is three, which keeps a
/// switch within a few cache lines: on a large fabric, cache misses are most of the run time.
template <class T>
using FixedArray = std::unique_ptr<T[]>;

template <class T>
FixedArray<T> fixed_array(std::size_t size) {
  return std::make_unique<T[]>(size);
}

/// Starts loading the cache lines of the `kBytes` from an address.
template <std::size_t kBytes = 1>
void prefetch(const void* address) {
  constexpr std::size_t kLine = 64;
  for (std::size_t offset = 0; offset < kBytes; offset += kLine)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
  asm volatile("");  // GCC otherwise finds that the function has no effect, and drops the calls to it
}

}  // namespace flitwave
