// The flits or credits in flight on all the links that have one delay.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "flitwave/models/core/fifo.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// So many entries past the end of a batch may be read, to prefetch what they point at. They may be stale.
inline constexpr std::ptrdiff_t kLookAhead = 12;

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

  /// To be filled in at once.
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

  [[gnu::noinline]] void make_room() {
    close_batch(now_);
    Entry* const last = entries_.data() + capacity_;
    Entry* const oldest = batches_.empty() ? last : batches_.front().entries.data();
    if (end_ == last) end_ = unbatched_ = entries_.data();
    limit_ = oldest < end_ ? last : oldest;
    if (end_ == limit_) grow();
  }

  void grow() {
    capacity_ += capacity_ / 2 + 16;
    std::vector<Entry> larger(capacity_ + kLookAhead);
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

  Entry* end_ = nullptr;
  Entry* limit_ = nullptr;
  Entry* unbatched_ = nullptr;
  std::vector<Entry> entries_;
  std::size_t capacity_ = 0;
  Fifo<Batch> batches_;
  const Cycle& now_;
  Delay delay_;
};

}  // namespace flitwave
