// The router's microarchitecture, and the timing that follows from it.
#pragma once

#include <algorithm>
#include <optional>

#include "flitwave/hw/alloc/allocators.hpp"
#include "flitwave/hw/core/link_timing.hpp"
#include "flitwave/hw/core/switch_traits.hpp"
#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

/// Cycles per stage. Every stage is pipelined: it accepts new work in each cycle.
struct Pipeline {
  Delay route = 1;         // 0 is lookahead routing
  Delay vc_alloc = 1;      // 0 allocates a VC in the same cycle as the switch
  Delay switch_alloc = 1;  // at least 1
  Delay crossbar = 1;
  Delay credit = 0;  // to process a returned credit
};

struct RouterParams {
  Switching switching = Switching::wormhole;
  unsigned vcs = 4;
  unsigned vc_sets = 1;                   // virtual networks, such as requests and replies
  std::optional<FlitCount> buffer_flits;  // per VC; none sizes each buffer to its link
  FlitCount shared_flits = 0;             // per port, on top of each VC's own
  FlitCount longest_packet = 1;           // a buffer must hold it, unless switching is wormhole
  unsigned flit_bytes = 16;
  Pipeline pipeline;
  AllocatorKind vc_allocator = kInputFirst;
  AllocatorKind switch_allocator = kInputFirst;
  ArbiterKind arbiter = ArbiterKind::round_robin;
  unsigned allocator_iterations = 1;
  unsigned input_speedup = 1;
  bool speculative = false;
  bool wait_for_tail_credit = false;
  bool hold_switch = false;
  bool allow_deadlock = false;  // accept fewer VCs than the routing needs

  unsigned crossbar_inputs_per_port() const { return std::min(input_speedup, vcs); }
  const SwitchTraits& traits() const { return traits_of(switching); }
  bool moves_whole_packets() const { return traits().moves_whole_packets; }

  /// Cycles from winning a VC to bidding for the switch. Speculation overlaps the two allocations.
  Delay vc_to_switch_delay() const {
    return pipeline.vc_alloc - (speculative ? std::min(pipeline.vc_alloc, pipeline.switch_alloc) : 0);
  }

  /// Cycles from winning the switch to entering the wire. A switch that deflects decides as a flit arrives.
  Delay output_delay() const {
    return traits().deflects ? head_delay() : pipeline.switch_alloc + pipeline.crossbar;
  }

  /// Cycles that an unhindered head spends in a router.
  Delay head_delay() const {
    return pipeline.route + vc_to_switch_delay() + pipeline.switch_alloc + pipeline.crossbar;
  }

  /// The timing of a link that leaves a router.
  LinkTiming output_timing(Delay wire) const { return {output_delay(), wire, pipeline.credit}; }

  /// The timing of a link that leaves a terminal, which has one output stage and none for credits.
  static LinkTiming injection_timing(Delay wire) { return {1, wire, 0}; }

  /// The depth of each VC's own buffer at the far end of a wire with this delay.
  FlitCount buffer_depth(Delay wire) const {
    constexpr FlitCount kShallowest = 8;  // unless the credit loop or a whole packet needs more
    if (buffer_flits) return *buffer_flits;
    return std::max(
        {kShallowest, output_timing(wire).credit_loop(), moves_whole_packets() ? longest_packet : 1});
  }

  unsigned vc_classes(const Routing& routing) const {
    return traits().uses_credits ? routing.traits().vc_classes : 1;
  }

  /// The fewest VCs with which this routing cannot deadlock.
  unsigned vcs_needed(const Routing& routing) const { return vc_classes(routing) * vc_sets; }

  /// Throws ParameterError unless a router with these parameters can serve the routing.
  void validate(const Routing& routing) const;
};

/// A count in RouterParams, with the range that both `validate` and the scenario reader hold it to.
struct RouterCount {
  const char* name;
  unsigned RouterParams::*member;
  unsigned least;
  unsigned most;
};

inline constexpr auto kRouterCounts = std::to_array<RouterCount>({
    {"input_speedup", &RouterParams::input_speedup, 1, kMaxVcs},
    {"allocator_iterations", &RouterParams::allocator_iterations, 1, kMaxPorts},
    {"shared_flits", &RouterParams::shared_flits, 0, kMaxFlits},
});

}  // namespace flitwave
