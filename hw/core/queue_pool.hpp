// FIFOs that take their memory from one pool.
//
// Most of a fabric's buffers are empty at any time. Giving each its full depth would take most of the host's
// memory, and spread a few flits over many cache lines.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "flitwave/models/core/bits.hpp"

namespace flitwave {

/// The ends of one list of places in a QueuePool.
class PooledQueue {
 public:
  std::uint32_t size() const { return size_; }

 private:
  template <class>
  friend class QueuePool;

  std::uint32_t front_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t back_ = 0;
};

template <class T>
class QueuePool {
 public:
  /// An empty queue gives an entry that means nothing.
  T& front(const PooledQueue& queue) { return entries_[queue.front_]; }

  /// Returns the new entry, to be filled in, and invalidates references to all others. It takes no branch: an
  /// empty queue links from kNowhere.
  T& push(PooledQueue& queue) {
    if (free_ == kNowhere) [[unlikely]] {
      grow();
    }
    const Place place = std::exchange(free_, next_[free_]);
    const bool was_empty = queue.size_++ == 0;
    next_[value_if(!was_empty, queue.back_)] = place;
    queue.front_ ^= value_if(was_empty, queue.front_ ^ place);
    queue.back_ = place;
    return entries_[place];
  }

  void pop(PooledQueue& queue) {
    --queue.size_;
    queue.front_ = release(queue.front_);
  }

  void clear(PooledQueue& queue) {
    while (queue.size_ > 0) pop(queue);
  }

  /// How many entries in a row pass a test, from the front on.
  std::uint32_t count_leading(const PooledQueue& queue, auto passes) const {
    std::uint32_t count = 0;
    for (Place place = queue.front_; count < queue.size_ && passes(entries_[place]); place = next_[place])
      ++count;
    return count;
  }

 private:
  using Place = std::uint32_t;
  static constexpr Place kNowhere = 0;  // never lent

  /// Returns the place's successor. The place is reused first, as it is still in the cache.
  Place release(Place place) { return std::exchange(next_[place], std::exchange(free_, place)); }

  [[gnu::noinline, gnu::cold]] void grow() {
    const std::size_t before = entries_.size();
    entries_.resize(before + 64);
    next_.resize(entries_.size());
    for (std::size_t place = entries_.size(); place-- > before;) release(static_cast<Place>(place));
  }

  Place free_ = kNowhere;  // the head of the free list
  std::vector<T> entries_{T{}};
  std::vector<Place> next_{kNowhere};  // apart from the entries, so that following a list stays in the cache
};

}  // namespace flitwave
