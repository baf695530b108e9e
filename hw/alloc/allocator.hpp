// An allocator matches inputs to outputs within one cycle. The same ones serve for VCs and for the switch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "flitwave/hw/alloc/arbiters.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// How strongly a request asks; lower wins. It has three fields, most significant first: a priority that
/// overrides the arbiter, the arbiter's rank, and a tie-break between requests for the same input and output.
using Precedence = std::uint64_t;

inline constexpr unsigned kPriorityBits = 35;
inline constexpr unsigned kTieBreakBits = 13;

constexpr Precedence precedence(std::uint64_t priority, std::uint16_t tie_break) {
  return priority << (64 - kPriorityBits) | tie_break;
}

/// A priority that puts older packets first. It leaves the top priority bit clear, for speculation to set.
constexpr std::uint64_t age_priority(Cycle created, Cycle now) {
  constexpr Cycle kOldest = (Cycle{1} << (kPriorityBits - 1)) - 1;
  return static_cast<std::uint64_t>(kOldest - std::clamp<Cycle>(now - created, 0, kOldest));
}

constexpr Precedence ranked(Precedence unranked, Rank rank) {
  return unranked | Precedence{rank} << kTieBreakBits;
}

/// Requests for the same input and output must differ in precedence.
struct Request {
  Precedence precedence = 0;
  std::uint16_t input = 0;
  std::uint16_t output = 0;
  std::uint16_t label = 0;  // for the caller
  TrafficClassId traffic_class = 0;
  std::uint8_t round = 0;  // for ClassAllocator's own use
};

/// Working space, which allocators that never run at once can share, so that it stays in the cache.
struct AllocatorScratch {
  static constexpr Precedence kUnused = ~Precedence{0};

  void fit(unsigned inputs, unsigned outputs) {
    if (by_input.size() < inputs) by_input.resize(inputs, kUnused);
    if (by_output.size() < outputs) by_output.resize(outputs, kUnused);
  }

  /// Sets the entries of the requests' inputs and outputs.
  void mark(std::span<const Request> requests, Precedence value) {
    for (const Request& request : requests) by_input[request.input] = by_output[request.output] = value;
  }

  bool unmarked(const Request& request) const {
    return by_input[request.input] == kUnused && by_output[request.output] == kUnused;
  }

  std::vector<Precedence> by_input;  // all kUnused between allocations
  std::vector<Precedence> by_output;
};

struct AllocatorParams {
  unsigned inputs = 1;
  unsigned outputs = 1;
  ArbiterKind arbiter = ArbiterKind::round_robin;
  unsigned iterations = 1;
};

class Allocator {
 public:
  virtual ~Allocator() = default;

  /// Moves the granted requests to the front and returns their number. The rest are left unspecified.
  /// The grants do not depend on the order of the requests.
  virtual std::size_t allocate(std::span<Request> requests) = 0;

  virtual void reset() = 0;
};

}  // namespace flitwave
