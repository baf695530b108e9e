// The default switch allocation: separable, input first, round-robin, one iteration.
//
// Its grants equal those of alloc/separable.cpp. As it runs for every flit, each arbiter here is a running
// minimum over keys, with no branch that depends on who contends.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

class RoundRobinMatcher {
 public:
  RoundRobinMatcher() = default;
  explicit RoundRobinMatcher(Port ports) : winners_(fixed_array<Winner>(size_for(ports))), ports_(ports) {
    reset();
  }

  /// for_each_bid(visit) must visit each Crossing that is asked for, in order of index. `room` needs a place
  /// for each input, and then holds the grants. The other bids are added to `losers`.
  template <class ForEachBid>
  std::span<Crossing> match(ForEachBid for_each_bid, Crossing* room, std::uint64_t& losers) {
    // First each input picks one of its bids, which are adjacent.
    Crossing* end = room;
    std::uint64_t outputs = 0;  // toggled by each input's pick, so that two for one output cancel
    unsigned input = kMaxPorts;
    for_each_bid([&](const Crossing& bid) {
      if (bid.input == input) {
        ++losers;
        Crossing& pick = end[-1];
        const bool wins = order_at_input(input, bid) < order_at_input(input, pick);
        outputs ^= value_if(wins, bit(pick.output % 64) ^ bit(bid.output % 64));
        replace_if(wins, pick, bid);
      } else {
        input = bid.input;
        outputs ^= bit(bid.output % 64);
        *end++ = bid;
      }
    });
    // Then the outputs pick. As many bits as picks means that no two want one output, and all are granted.
    if (room + std::popcount(outputs) != end) [[unlikely]] {
      end = pick_at_outputs({room, end}, losers);
    }
    for (const Crossing& grant : std::span(room, end)) move_pointers_past(grant);
    return {room, end};
  }

  void prefetch() const { prefetch_lines(winners_.get()); }
  void reset() { std::fill_n(winners_.get(), size_for(ports_), Winner{0xff}); }

 private:
  /// An arbiter's latest winner, modulo 256. A store to a plain byte would make the compiler reload
  /// everything else, as it may alias any type.
  enum class Winner : std::uint8_t {};

  /// One table holds the input and output arbiters of each port, interleaved, and then an arbiter among VCs
  /// for each pair of input and output.
  static std::size_t size_for(std::size_t ports) { return ports * (ports + 2); }

  /// The lowest rank wins. Those up to the latest winner wrap around to the highest, still in order.
  static std::uint8_t rank(unsigned requester, Winner latest) {
    return static_cast<std::uint8_t>(requester + ~static_cast<unsigned>(latest));
  }

  Winner& latest_output(std::size_t input) const { return winners_[2 * input]; }
  Winner& latest_input(std::size_t output) const { return winners_[2 * output + 1]; }
  Winner& latest_vc(std::size_t input, std::size_t output) const {
    return winners_[(input + 2) * ports_ + output];
  }

  unsigned order_at_input(std::size_t input, const Crossing& bid) const {
    return rank(bid.output, latest_output(input)) * 256U + rank(bid.vc, latest_vc(input, bid.output));
  }

  /// `if (condition) kept = rival`, without a branch.
  static void replace_if(bool condition, Crossing& kept, const Crossing& rival) {
    const auto before = std::bit_cast<std::uint64_t>(kept);
    const std::uint64_t after = before ^ value_if(condition, before ^ std::bit_cast<std::uint64_t>(rival));
    std::memcpy(static_cast<void*>(&kept), &after, sizeof kept);  // one store, where a bit_cast takes four
  }

  void move_pointers_past(const Crossing& grant) {
    const std::size_t input = grant.input;
    const std::size_t output = grant.output;
    latest_vc(input, output) = static_cast<Winner>(grant.vc);
    latest_output(input) = static_cast<Winner>(output);
    latest_input(output) = static_cast<Winner>(input);
  }

  /// Keeps each output's winner, and returns the end of those kept.
  [[gnu::noinline]] Crossing* pick_at_outputs(std::span<Crossing> picks, std::uint64_t& losers) const {
    const auto rank_of = [this](const Crossing& pick) { return rank(pick.input, latest_input(pick.output)); };
    std::array<std::uint8_t, kMaxPorts> best;  // only the outputs that are picked are set
    for (const Crossing& pick : picks) best[pick.output] = rank_of(pick);
    for (const Crossing& pick : picks) best[pick.output] = std::min(best[pick.output], rank_of(pick));
    std::size_t kept = 0;
    for (const Crossing pick : picks) {
      picks[kept] = pick;
      kept += best[pick.output] == rank_of(pick) ? 1 : 0;
    }
    losers += picks.size() - kept;
    return picks.data() + kept;
  }

  FixedArray<Winner> winners_;
  std::size_t ports_ = 0;
};

}  // namespace flitwave
