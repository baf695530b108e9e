// What a switch counts about itself, from the cycle in which its counters were last cleared.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// Cycles, summed over queues, in which the front flit was ready for a stage and did not pass it.
struct Stalls {
  std::uint64_t no_vc = 0;
  std::uint64_t no_credit = 0;
  std::uint64_t lost_switch = 0;
  std::uint64_t link_busy = 0;
};

/// The use of one port's buffers, all VCs together.
struct BufferUse {
  Cycle flit_cycles = 0;  // a flit counts from the cycle it arrives to the cycle it leaves
  FlitCount peak = 0;
  std::int32_t growth = 0;  // the flits held now, less those held at the start
};

/// Counts the flits in one port's buffers, and keeps their BufferUse.
class BufferGauge {
 public:
  FlitCount flits() const { return flits_; }

  void add(Cycle now) {
    peak_ = std::max(peak_, ++flits_);
    departures_less_arrivals_ -= static_cast<std::uint64_t>(now);
  }

  void remove(Cycle now) {
    --flits_;
    departures_less_arrivals_ += static_cast<std::uint64_t>(now + 1);
  }

  /// From the latest `clear` to the cycle before `now`. The flits that are still here count as if they left.
  BufferUse use(Cycle now) const {
    return {static_cast<Cycle>(departures_less_arrivals_ + flits_ * static_cast<std::uint64_t>(now)), peak_,
            static_cast<std::int32_t>(flits_ - flits_at_clear_)};
  }

  /// The flits that are already here count as if they arrived now.
  void clear(Cycle now) {
    departures_less_arrivals_ = 0 - flits_ * static_cast<std::uint64_t>(now);
    peak_ = flits_at_clear_ = flits_;
  }

 private:
  std::uint64_t departures_less_arrivals_ = 0;  // of their cycle numbers, mod 2^64: the flit-cycles held
  FlitCount flits_ = 0;
  FlitCount flits_at_clear_ = 0;
  FlitCount peak_ = 0;
};

struct SwitchCounters {
  std::vector<BufferUse> inputs;          // per port
  std::vector<std::uint64_t> flits_sent;  // per port
  Stalls stalls;
  std::uint64_t deflections = 0;
  std::vector<BufferUse> outputs;  // per port, if there are output queues
};

}  // namespace flitwave
