#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace flitwave {

/// A queue in one flat ring. Unlike std::deque it takes no memory until used, and stops allocating once it
/// has reached its working size.
template <class T>
class Fifo {
 public:
  bool empty() const { return head_ == tail_; }
  bool full() const { return size() == capacity_; }  // so that a push would allocate
  std::size_t size() const { return tail_ - head_; }
  const T& front() const { return (*this)[0]; }
  T& front() { return ring_[head_ & (capacity_ - 1)]; }
  T& back() { return ring_[(tail_ - 1) & (capacity_ - 1)]; }
  const T& operator[](std::size_t position) const { return ring_[(head_ + position) & (capacity_ - 1)]; }

  void push(const T& item) {
    if (full()) [[unlikely]] {
      grow();
    }
    ring_[tail_++ & (capacity_ - 1)] = item;
  }

  T pop() { return ring_[head_++ & (capacity_ - 1)]; }
  void clear() { head_ = tail_; }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<T> larger(std::max<std::size_t>(16, 2 * capacity_));
    for (std::size_t position = 0; position < size(); ++position) larger[position] = (*this)[position];
    tail_ = size();
    head_ = 0;
    ring_.swap(larger);
    capacity_ = ring_.size();
  }

  std::vector<T> ring_;
  std::size_t capacity_ = 0;  // a power of two
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace flitwave
