// The unit-step model of the theory of routing: in one step, each link carries one whole packet. Delays,
// flits and VCs play no part, and neither entering nor leaving the network takes a step.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>

#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

/// Ties go to the packet that has waited longest at its router, and then to the lowest id.
enum class StepPriority : std::uint8_t { fifo, farthest_first, nearest_first };
inline constexpr std::array<Named<StepPriority>, 3> kStepPriorities{
    {{"fifo", StepPriority::fifo},
     {"farthest_first", StepPriority::farthest_first},
     {"nearest_first", StepPriority::nearest_first}}};

inline constexpr std::uint32_t kUnbounded = std::numeric_limits<std::uint32_t>::max();
inline constexpr unsigned kMaxRandomBits = 64;

struct StepParams {
  bool hot_potato = false;   // no queues, and the nearest packet first; the other fields are ignored
  bool single_port = false;  // a router sends on one link in a step, not on all
  StepPriority priority = StepPriority::fifo;
  std::uint32_t queue_limit = kUnbounded;   // packets in one queue
  std::uint32_t router_limit = kUnbounded;  // packets in all the queues of one router

  // These two concern only Valiant's routing.
  bool barrier = false;                 // no packet leaves its intermediate until all have reached theirs
  std::optional<unsigned> random_bits;  // the random bits that the whole run may draw
};

/// A packet's id is its place in the list of them.
using StepId = std::uint32_t;

struct StepPacket {
  Cycle at = 0;  // the steps that pass before it may enter
  TerminalId from = 0;
  TerminalId to = 0;
};

struct StepResults {
  enum class End : std::uint8_t { delivered, deadlock, stopped };

  End end = End::delivered;
  Cycle steps = 0;  // up to the last move or delivery
  std::optional<Cycle> barrier_step;
  std::uint64_t created = 0;
  std::uint64_t delivered = 0;
  std::uint64_t unroutable = 0;
  std::uint64_t hops = 0;  // of the packets delivered
  std::uint32_t max_hops = 0;
  std::uint64_t deflections = 0;
  std::uint32_t max_link_load = 0;
  std::uint32_t max_queue = 0;  // measured as a step begins, so it counts the packets that then leave
  std::uint32_t max_held = 0;   // likewise, by one router
  std::uint64_t fingerprint = 0;
};

/// Throws ParameterError unless hot-potato routing can always send every packet on.
void require_hot_potato(const Routing& routing);

/// A generous estimate of the memory that a run takes.
double step_model_bytes(const Topology& topology, double packets);

/// Ends early if `stop`, which is called before each step, returns true.
StepResults run_steps(const Routing& routing, const StepParams& params, std::span<const StepPacket> packets,
                      std::uint64_t seed, const std::function<bool(const StepResults&)>& stop);

}  // namespace flitwave
