// Queues that take their memory from a pool which they share.
//
// Most of a fabric's buffers are empty at any time. Giving each its full depth would take most of the host's
// memory, and spread a few flits over many cache lines.
#pragma once

#include <cstdint>
#include <deque>
#include <utility>

namespace flitwave {

template <class T>
class NodePool {
 public:
  struct Node {
    T value;
    Node* next = nullptr;
  };

  /// The node that was given back last is taken first, as it is still in the cache.
  Node* take() {
    if (free_ == nullptr) [[unlikely]] {
      grow();
    }
    return std::exchange(free_, free_->next);
  }

  void give_back(Node* node) { node->next = std::exchange(free_, node); }

 private:
  [[gnu::noinline, gnu::cold]] void grow() { free_ = &nodes_.emplace_back(); }

  Node* free_ = nullptr;  // the head of the free list
  std::deque<Node> nodes_;
};

/// A FIFO, kept as a circular list so that one pointer reaches both ends and no operation takes a branch.
template <class T>
class PooledQueue {
 public:
  using Pool = NodePool<T>;

  std::uint32_t size() const { return size_; }

  /// The queue must not be empty.
  T& front() const { return back_->next->value; }

  /// Returns the new entry, which is to be filled in.
  T& push(Pool& pool) {
    Node* const node = pool.take();
    Node* const before = size_++ == 0 ? node : back_;
    node->next = node;
    node->next = before->next;
    before->next = back_ = node;
    return node->value;
  }

  void pop(Pool& pool) {
    --size_;
    pool.give_back(std::exchange(back_->next, back_->next->next));
  }

  void clear(Pool& pool) {
    while (size_ > 0) pop(pool);
  }

  /// The entries at the front that pass a test.
  std::uint32_t count_leading(auto passes) const {
    std::uint32_t count = 0;
    for (const Node* node = back_; count < size_ && passes(node->next->value); node = node->next) ++count;
    return count;
  }

  /// What a prefetch should load first. It may be stale or null.
  const void* latest() const { return back_; }

 private:
  using Node = typename Pool::Node;

  Node* back_ = nullptr;
  std::uint32_t size_ = 0;
};

}  // namespace flitwave
