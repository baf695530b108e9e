// A separable allocator's round-robin arbiters, lent to its owner.
//
// That is the default allocator, and it runs for every flit. With the pointers to hand, its owner grants a
// request that has no rival in two stores, and settles plain contention without the general machinery of
// priorities.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "flitwave/hw/alloc/arbiters.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

struct RoundRobinPointers {
  Rank* of_input = nullptr;
  Rank* of_output = nullptr;

  explicit operator bool() const { return of_input != nullptr; }

  void grant(unsigned input, unsigned output) const {
    of_input[input] = static_cast<Rank>(output + 1);
    of_output[output] = static_cast<Rank>(input + 1);
  }

  /// The winning i among outputs `base` + i, for each bit i of a mask.
  unsigned pick_output(unsigned input, unsigned base, std::uint64_t outputs) const {
    const unsigned pointer = of_input[input] - base;
    const std::uint64_t from_pointer = pointer < 64 ? outputs >> pointer << pointer : 0;
    return lowest_bit(from_pointer != 0 ? from_pointer : outputs);
  }

  /// Leaves each input the bid that its arbiter picks. Its bids must be adjacent; of those for one output,
  /// the lowest turn_of(bid) wins.
  template <class Bid, class TurnOf>
  std::span<Bid> pick_at_inputs(std::span<Bid> bids, TurnOf turn_of) const {
    std::ptrdiff_t last_kept = -1;
    unsigned best = ~0U;
    unsigned input = ~0U;
    for (const Bid bid : bids) {
      const unsigned key =
          static_cast<unsigned>(static_cast<Rank>(bid.output - of_input[bid.input])) << 8U | turn_of(bid);
      const bool is_first = bid.input != input;
      input = bid.input;
      last_kept += is_first ? 1 : 0;
      best = std::min(key, best | (0U - unsigned{is_first}));
      bids.data()[best == key ? last_kept : last_kept + 1] =
          bid;  // a loser lands in a place that is not kept
    }
    return bids.first(static_cast<std::size_t>(last_kept + 1));
  }

  /// Leaves each output port the bid that its arbiter picks. The bids must be of different inputs.
  template <class Bid>
  std::span<Bid> pick_at_outputs(std::span<Bid> bids) const {
    const auto rank_of = [this](const Bid& bid) {
      return static_cast<Rank>(bid.input - of_output[bid.output]);
    };
    if (bids.size() == 2 && bids[0].output == bids[1].output) {  // the commonest case
      bids[0] = bids[rank_of(bids[1]) < rank_of(bids[0]) ? 1 : 0];
      return bids.first(1);
    }
    std::array<Rank, kMaxPorts> best;
    for (const Bid& bid : bids) best[bid.output] = rank_of(bid);
    for (const Bid& bid : bids) best[bid.output] = std::min(best[bid.output], rank_of(bid));
    std::size_t kept = 0;
    for (const Bid bid : bids) {
      bids[kept] = bid;
      kept += best[bid.output] == rank_of(bid) ? 1 : 0;
    }
    return bids.first(kept);
  }
};

}  // namespace flitwave
