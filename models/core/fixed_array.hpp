#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace flitwave {

inline constexpr std::size_t kCacheLine = 64;

struct FreeCacheLines {
  void operator()(void* lines) const { ::operator delete(lines, std::align_val_t{kCacheLine}); }
};

/// An array whose owner knows its size, at the start of a cache line. It is one pointer wide where a vector
/// is three, which keeps a switch within a few lines: on a large fabric, cache misses are most of the run
/// time.
template <class T>
using FixedArray = std::unique_ptr<T[], FreeCacheLines>;

template <class T>
FixedArray<T> fixed_array(std::size_t size) {
  static_assert(std::is_trivially_destructible_v<T>);
  FixedArray<T> array(static_cast<T*>(::operator new(size * sizeof(T), std::align_val_t{kCacheLine})));
  std::uninitialized_value_construct_n(array.get(), size);
  return array;
}

/// Starts loading `kLines` cache lines, from the one that holds an address.
template <std::size_t kLines = 1>
void prefetch_lines(const void* address) {
  for (std::size_t offset = 0; offset < kLines * kCacheLine; offset += kCacheLine)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
  asm volatile("");  // GCC otherwise finds that the function has no effect, and drops the calls to it
}

}  // namespace flitwave
