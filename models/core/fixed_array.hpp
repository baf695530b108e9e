// Helpers for keeping state small and near: on a large fabric, cache misses are most of the run time.
#pragma once

#include <cstddef>
#include <memory>

namespace flitwave {

inline constexpr std::size_t kCacheLine = 64;

/// An array whose owner knows its size. It is one pointer wide where a vector is three, which keeps a switch
/// within a few cache lines.
template <class T>
using FixedArray = std::unique_ptr<T[]>;

template <class T>
FixedArray<T> fixed_array(std::size_t size) {
  return std::make_unique<T[]>(size);
}

/// Starts loading `kLines` cache lines, from the one that holds an address.
template <std::size_t kLines = 1>
void prefetch_lines(const void* address) {
  for (std::size_t offset = 0; offset < kLines * kCacheLine; offset += kCacheLine)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
  asm volatile("");  // GCC otherwise finds that the function has no effect, and drops the calls to it
}

}  // namespace flitwave
