// The flits or credits in flight on all the links that have one delay.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "flitwave/models/core/fifo.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// How many entries ahead a delivery prefetches. The ring is padded, so a delivery may read that far past its
/// batch, but may only prefetch the pointers that it finds there.
inline constexpr std::ptrdiff_t kPrefetchDistance = 12;

/// Entries lie in one ring, in batches that never wrap, so that posting and delivering are each a few
/// instructions.
template <class Entry>
class DelayLine {
 public:
  DelayLine(const Cycle& now, Delay delay) : now_(now), delay_(delay) {}

  bool empty() const { return batches_.empty() && end_ == unbatched_; }

  void clear() {
    unbatched_ = end_;
    batches_.clear();
  }

  /// Returns an entry to be filled in at once.
  Entry& post() {
    if (end_ == limit_) [[unlikely]] {
      make_room();
    }
    return *end_++;
  }

  /// To be called once the cycle count has moved on. Calls deliver(std::span<const Entry>) for all that is
  /// due.
  template <class Deliver>
  void advance(Deliver deliver) {
    close_batch(now_ - 1);
    while (!batches_.empty() && batches_.front().due == now_) deliver(batches_.pop().entries);
  }

 private:
  struct Batch {
    Cycle due;
    std::span<Entry> entries;
  };

  void close_batch(Cycle posted) {
    if (end_ != unbatched_) batches_.push({posted + delay_, {unbatched_, end_}});
    unbatched_ = end_;
  }

  /// Finds contiguous room: up to the oldest batch, or the ring's end, or else by wrapping or growing.
  [[gnu::noinline, gnu::cold]] void make_room() {
    close_batch(now_);
    Entry* const last = entries_.data() + capacity_;
    if (batches_.empty()) {
      end_ = unbatched_ = entries_.data();
      limit_ = last;
    } else if (Entry* const oldest = batches_.front().entries.data(); oldest >= end_) {
      limit_ = oldest;
    } else if (end_ != last) {
      limit_ = last;
    } else {
      end_ = unbatched_ = entries_.data();
      limit_ = oldest;
    }
    if (end_ == limit_) grow();
  }

  void grow() {
    capacity_ += capacity_ / 2 + 256;
    std::vector<Entry> larger(static_cast<std::size_t>(capacity_ + kPrefetchDistance));
    end_ = larger.data();
    for (std::size_t left = batches_.size(); left > 0; --left) {
      const Batch batch = batches_.pop();
      batches_.push({batch.due, {end_, batch.entries.size()}});
      end_ = std::ranges::copy(batch.entries, end_).out;
    }
    unbatched_ = end_;
    limit_ = larger.data() + capacity_;
    entries_.swap(larger);
  }

  Entry* end_ = nullptr;        // where the next entry goes
  Entry* limit_ = nullptr;      // the end of the room after it
  Entry* unbatched_ = nullptr;  // the first entry posted since the latest batch was closed
  std::vector<Entry> entries_;
  std::ptrdiff_t capacity_ = 0;
  Fifo<Batch> batches_;
  const Cycle& now_;
  Delay delay_;
};

}  // namespace flitwave
