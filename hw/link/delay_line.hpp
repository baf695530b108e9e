// The flits or credits in flight on all the links that have one delay.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "flitwave/hw/link/flit.hpp"
#include "flitwave/models/core/fifo.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

class FlitReceiver {
 public:
  virtual ~FlitReceiver() = default;
  /// Receivers only take note: they must not send before the next rising edge.
  virtual void receive_flit(Port port, Flit flit) = 0;

  /// Called shortly before, so that the memory that the flit will need can start to load.
  virtual void expect_flit(Port /*port*/, Flit /*flit*/) const {}
};

class CreditReceiver {
 public:
  virtual ~CreditReceiver() = default;
  virtual void receive_credit(Port port, Vc vc) = 0;
};

/// Entries lie in one flat list, oldest first, so that posting and delivering are each a few instructions.
template <class Receiver, class Payload>
class DelayLine {
 public:
  DelayLine(const Cycle& now, Delay delay) : now_(now), delay_(delay) {}

  Cycle now() const { return now_; }
  bool empty() const { return oldest_ == end_; }

  void clear() {
    oldest_ = batched_ = end_;
    batches_.clear();
  }

  void post(Receiver* receiver, Port port, Payload payload) {
    if (end_ == limit_) [[unlikely]] {
      make_room();
    }
    Entry& entry = *end_++;
    entry.receiver = receiver;
    entry.payload = payload;
    entry.port = port;
  }

  /// To be called once the cycle count has moved on. Calls deliver(receiver, port, payload) for everything
  /// due.
  template <class Deliver>
  void advance(Deliver deliver) {
    if (end_ != batched_) batches_.push({now_ - 1 + delay_, end_ - batched_});
    batched_ = end_;
    if (batches_.empty() || batches_.front().due != now_) return;
    const Entry* entry = oldest_;
    oldest_ += batches_.pop().size;
    for (const Entry* const last = oldest_; entry != last; ++entry) {
      prefetch<kReceiverBytes>(entry[kLookAhead].receiver);
      if constexpr (std::is_same_v<Payload, Flit>) {
        const Entry* const soon = entry + kLookAhead / 2;
        if (soon < last) soon->receiver->expect_flit(soon->port, soon->payload);
      }
      deliver(*entry->receiver, entry->port, entry->payload);
    }
  }

 private:
  static constexpr std::ptrdiff_t kLookAhead = 8;
  static constexpr std::size_t kReceiverBytes = std::is_same_v<Payload, Flit> ? 192 : 64;

  struct Entry {
    Receiver* receiver;
    Payload payload;
    Port port;
  };

  /// What was posted in one cycle.
  struct Batch {
    Cycle due;
    std::ptrdiff_t size;
  };

  /// Moves the entries to the start of a list at least four times their number.
  [[gnu::noinline]] void make_room() {
    const std::ptrdiff_t size = end_ - oldest_;
    const std::ptrdiff_t unbatched = end_ - batched_;
    std::vector<Entry> larger;
    if (4 * size + 2 * kLookAhead > std::ssize(entries_)) larger.resize(6 * size + 4 * kLookAhead);
    std::copy(oldest_, end_, larger.empty() ? entries_.data() : larger.data());
    if (!larger.empty()) entries_.swap(larger);
    oldest_ = entries_.data();
    end_ = oldest_ + size;
    batched_ = end_ - unbatched;
    limit_ = oldest_ + std::ssize(entries_) - kLookAhead;
  }

  Entry* end_ = nullptr;
  Entry* limit_ = nullptr;
  Entry* oldest_ = nullptr;
  Entry* batched_ = nullptr;
  std::vector<Entry> entries_;
  Fifo<Batch> batches_;
  const Cycle& now_;
  Delay delay_;
};

/// One direction of one link, as a value that a sender can keep beside its own state.
template <class Receiver, class Payload>
struct Tap {
  DelayLine<Receiver, Payload>* line = nullptr;
  Receiver* receiver = nullptr;
  Port port = 0;

  void post(Payload payload) const { line->post(receiver, port, payload); }
};

using FlitLine = DelayLine<FlitReceiver, Flit>;
using CreditLine = DelayLine<CreditReceiver, Vc>;
using FlitTap = Tap<FlitReceiver, Flit>;
using CreditTap = Tap<CreditReceiver, Vc>;

}  // namespace flitwave
